package dataset

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
)

// CheckDistinct refuses a file that is given twice, by any name, before anything is opened.
// Copies are found out later, by their content.
func CheckDistinct(inputs []string) error {
	type file struct {
		name string
		info os.FileInfo
	}
	type likeness struct{ size, modified int64 }
	alike := map[likeness][]file{}
	for _, name := range inputs {
		info, err := os.Stat(name)
		if err != nil {
			continue // it is remote, or is reported when it is opened
		}
		key := likeness{info.Size(), info.ModTime().UnixNano()}
		if i := slices.IndexFunc(alike[key], func(f file) bool { return os.SameFile(f.info, info) }); i >= 0 {
			return errTwice(name, alike[key][i].name)
		}
		alike[key] = append(alike[key], file{name, info})
	}
	return nil
}

func errTwice(name, other string) error {
	return job.Errorf(job.ErrConflict, "%s is the same file as %s, so its events would be counted twice", name, other)
}

// admitted is the files that a dataset has events or objects of.
type admitted struct {
	byIdentity map[input.Identity]*record.Source
	// byUUID has those without one under "".
	byUUID map[string][]*record.Source
	// byOrigin has the conversions among them, by the identity of each file that they were made from.
	byOrigin map[input.Identity]*record.Source
	// firstEvents has the digests that have been needed so far.
	firstEvents map[*record.Source]firstEvents
}

func newAdmitted() admitted {
	return admitted{
		byIdentity: map[input.Identity]*record.Source{}, byUUID: map[string][]*record.Source{},
		byOrigin: map[input.Identity]*record.Source{}, firstEvents: map[*record.Source]firstEvents{},
	}
}

func (a admitted) add(s *record.Source) {
	a.byIdentity[s.Identity] = s
	a.byUUID[s.UUID] = append(a.byUUID[s.UUID], s)
	for _, origin := range s.Origins {
		if key, ok := originKey(origin.Identity); ok {
			a.byOrigin[key] = s
		}
	}
}

// originKey returns the part of an identity that records of every release have, if that tells the file from others.
func originKey(id input.Identity) (key input.Identity, ok bool) {
	if id.UUID != "" {
		id.Digest = ""
	}
	return id, id.UUID != "" || id.Digest != ""
}

// admit refuses a file whose events the dataset has already: a copy of another, another state of it, or its conversion.
//
// A file keeps its UUID when it grows or is updated, but so do files that were made from one template. Their events
// tell the two cases apart.
func (d *Dataset) admit(ctx context.Context, s *record.Source) error {
	if other := d.admitted.byIdentity[s.Identity]; other != nil && s.IsConclusive() {
		return errTwice(s.Name, d.nameOf(other))
	}
	if err := d.checkOrigins(s); err != nil {
		return err
	}
	for _, other := range d.admitted.byUUID[s.UUID] {
		shares, err := d.sharesEvents(ctx, s, other)
		switch {
		case err != nil:
			return err
		case shares && other.Matches(s.Identity):
			return errTwice(s.Name, d.nameOf(other))
		case shares:
			return job.Errorf(job.ErrConflict, "%s has changed, and is another state of %s, so its events would be counted twice",
				s.Name, d.nameOf(other))
		}
	}
	d.admitted.add(s)
	return nil
}

// checkOrigins refuses a file that has come in by way of a conversion, and a conversion of a file that has come in.
// Even two conversions with different events of one file would both bring its bookkeeping and histograms.
func (d *Dataset) checkOrigins(s *record.Source) error {
	for _, origin := range append([]record.Origin{{Name: s.Name, Identity: s.Identity}}, s.Origins...) {
		key, ok := originKey(origin.Identity)
		if !ok {
			continue
		}
		other := d.admitted.byOrigin[key]
		if other == nil && origin.Identity != s.Identity {
			other = d.admitted.find(origin.Identity)
		}
		if other != nil {
			return job.Errorf(job.ErrConflict, "%s and %s both hold %s, which would be counted twice", s.Name, d.nameOf(other), origin.Name)
		}
	}
	return nil
}

// find returns the file that has a recorded identity, or nil.
func (a admitted) find(id input.Identity) *record.Source {
	if id.UUID == "" {
		return a.byIdentity[id]
	}
	for _, s := range a.byUUID[id.UUID] {
		if s.Size == id.Size {
			return s
		}
	}
	return nil
}

// nameOf returns the name of a source, and says so if it is known only from the existing output's record.
func (d *Dataset) nameOf(s *record.Source) string {
	if s.Location == "" {
		return fmt.Sprintf("%s, which is in %s already", s.Name, d.existing.Name)
	}
	return s.Name
}

// sharesEvents compares a file with one that has the same UUID, or that has none either.
func (d *Dataset) sharesEvents(ctx context.Context, s, other *record.Source) (bool, error) {
	isRecorded := other.Location == ""
	switch {
	case s.UUID != "" && isRecorded:
		found, err := d.CompareWithRows(ctx, s.Location, d.existing, other, 1)
		return found.Equal > 0 || found.Different == 0, err
	case s.UUID != "":
		return d.startAlike(ctx, s, other)
	case isRecorded && (other.Matches(s.Identity) || path.Base(other.Name) == path.Base(s.Name)):
		// Without a UUID, only its name hints that a file may have grown.
		found, err := d.CompareWithRows(ctx, s.Location, d.existing, other, events.All.End)
		return found.Different == 0 && (found.Equal > 0 || other.Matches(s.Identity) && other.Name == s.Name), err
	}
	return false, nil
}

// startAlike reports whether two files have the same first event in some tree, or no events to compare.
func (d *Dataset) startAlike(ctx context.Context, a, b *record.Source) (bool, error) {
	known := d.admitted.firstEvents
	for _, s := range []*record.Source{a, b} {
		if known[s] != nil {
			continue
		}
		digests, err := d.readFirstEvents(ctx, s)
		if err != nil {
			return false, err
		}
		known[s] = digests
	}
	compared := false
	for tree, products := range known[a] {
		others, inBoth := known[b][tree]
		if inBoth && agree(products, others) {
			return true, nil
		}
		compared = compared || inBoth
	}
	return !compared, nil
}

// agree passes over the products that only one side has, since a branch may have been added.
func agree(a, b map[string]uint64) bool {
	for name, digest := range a {
		if other, inBoth := b[name]; inBoth && other != digest {
			return false
		}
	}
	return true
}
