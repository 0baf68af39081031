package root2h5

import (
	"context"

	"example.org/root2h5/events"
)

// Absent returns the fields of T that have the tag option "optional" and that the source lacks, so that they are zero in
// every event. Each is a path of Go names, such as "Muons.Iso". The fields inside an absent field are not listed.
// If T does not fit the source, Absent returns the error that [Events] would yield.
func Absent[T any](ctx context.Context, source events.Source) ([]string, error) {
	r, err := NewReader[T](ctx, source)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.decoder.Absent(), nil
}
