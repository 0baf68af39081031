package dataset

import (
	"fmt"

	"example.org/root2h5/internal/job/record"
)

// EachStreamerList calls use with each distinct list of streamer infos that the inputs have, that the ROOT files behind
// them had, or that was lent to either. The references in a list count from keyLen bytes before it.
func (d *Dataset) EachStreamerList(use func(list []byte, keyLen int) error) error {
	var owners, lenders []record.Origin
	for _, run := range d.Runs {
		for _, s := range run.Sources {
			owners = append(owners, record.Origin{Name: s.Name, Streamers: s.Streamers, StreamersKeyLen: s.StreamersKeyLen})
			owners = append(owners, s.Origins...)
			lenders = append(lenders, s.Lenders...)
		}
		for _, l := range run.Lenders {
			lenders = append(lenders, record.Origin{Name: l.Name, Streamers: l.Streamers, StreamersKeyLen: l.KeyLength})
		}
	}
	used := map[string]bool{}
	for _, file := range append(owners, lenders...) {
		list := d.Streamers[file.Streamers]
		if list == nil || used[file.Streamers] {
			continue
		}
		used[file.Streamers] = true
		if err := use(list, file.StreamersKeyLen); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}
