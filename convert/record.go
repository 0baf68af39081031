package convert

import (
	"encoding/json"
	"fmt"

	"example.org/root2h5/events"
)

// Names under which an output holds its record, and the streamer infos of its first source.
const (
	recordName    = "conversion"
	streamersName = "streamers_0"
)

// record says what an output was made from, and how.
type record struct {
	Selection Selection      `json:"selection"`
	Sources   []sourceRecord `json:"sources"`
}

type sourceRecord struct {
	Name        string `json:"name"`
	UUID        string `json:"uuid,omitempty"`
	Size        int64  `json:"size"`
	ROOTVersion int    `json:"root_version"`
	Recovered   bool   `json:"recovered,omitempty"`
	// StreamersKeyLen is the size of the key that stood before the streamer infos, whose references count it.
	StreamersKeyLen int `json:"streamers_key_length,omitempty"`
	// Entries has, for each tree of the output in turn, the entries that came from this source.
	Entries []events.Range `json:"entries"`
	Skipped []SkippedKey   `json:"not_converted,omitempty"`
}

func writeRecord(w events.StoreWriter, in *input, c *chosen, s Selection) error {
	streamers, keyLen, err := in.root.StreamerInfos()
	if err != nil {
		return aboutFile(in.name, err)
	}
	if streamers != nil {
		w.SetMeta(streamersName, streamers)
	}
	source := sourceRecord{
		Name: in.name, UUID: in.root.UUID, Size: in.size, ROOTVersion: in.root.Version, Recovered: in.root.Recovered,
		StreamersKeyLen: keyLen, Entries: []events.Range{}, Skipped: c.skipped,
	}
	for _, t := range c.trees {
		start := t.entries.Start
		source.Entries = append(source.Entries, events.Range{Start: start, End: start + t.source().Schema().Entries})
	}
	data, err := json.Marshal(record{Selection: s, Sources: []sourceRecord{source}})
	w.SetMeta(recordName, data)
	return err
}

func readRecord(f events.StoreReader) (r record, err error) {
	data, err := f.Meta(recordName)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		return r, fmt.Errorf("its record of the conversion: %w", err)
	}
	return r, nil
}
