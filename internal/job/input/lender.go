package input

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"example.org/root2h5/rootio"
)

// Lender is a file whose class descriptions are used for the classes that an input does not describe.
type Lender struct {
	Name string `json:"name"`
	// Streamers is the name under which an output holds the descriptions, and KeyLength is as in [Provenance].
	Streamers string `json:"streamers"`
	KeyLength int    `json:"streamers_key_length"`
	// Data is the descriptions.
	Data []byte `json:"-"`

	parsed *rootio.Streamers
}

// StreamersName returns the name under which an output holds some class descriptions.
func StreamersName(data []byte) string { return fmt.Sprintf("streamers_%.8x", sha256.Sum256(data)) }

// ReadLender reads the descriptions of a ROOT file, by path or URL. The lender has no Data if the file has none.
func ReadLender(ctx context.Context, location string, options Options) (*Lender, error) {
	f, err := Open(ctx, location, options)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	p, err := f.Provenance()
	return &Lender{Name: f.Name, Streamers: StreamersName(p.Streamers), KeyLength: p.KeyLength, Data: p.Streamers}, f.Explain(err)
}

// Parse makes the lender ready for [Options].
func (l *Lender) Parse() (err error) {
	if l.parsed != nil {
		return nil
	}
	l.parsed, err = rootio.ParseStreamers(l.Data, l.KeyLength)
	if err != nil {
		return fmt.Errorf("%s: %w", l.Name, err)
	}
	return nil
}

// DistinctLenders removes the lenders that have the same descriptions as an earlier one.
func DistinctLenders(lenders []*Lender) []*Lender {
	seen := map[string]bool{}
	return slices.DeleteFunc(lenders, func(l *Lender) bool {
		isRepeat := seen[l.Streamers]
		seen[l.Streamers] = true
		return isRepeat
	})
}
