package dataset

import (
	"fmt"

	"example.org/root2h5/internal/job/record"
)

// EachStreamerList calls use with each distinct list of streamer infos that the inputs have, or that the ROOT files
// behind them had. The references in a list count from keyLen bytes before it.
func (d *Dataset) EachStreamerList(use func(list []byte, keyLen int) error) error {
	used := map[string]bool{}
	for _, s := range record.SourcesOf(d.Runs) {
		own := record.Origin{Name: s.Name, Streamers: s.Streamers, StreamersKeyLen: s.StreamersKeyLen}
		for _, origin := range append([]record.Origin{own}, s.Origins...) {
			list := d.Streamers[origin.Streamers]
			if list == nil || used[origin.Streamers] {
				continue
			}
			used[origin.Streamers] = true
			if err := use(list, origin.StreamersKeyLen); err != nil {
				return fmt.Errorf("%s: %w", origin.Name, err)
			}
		}
	}
	return nil
}
