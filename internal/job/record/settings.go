package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/layout"
)

// Settings is all the options that decide what an output holds.
type Settings struct {
	Reading
	Format
}

// Reading is the options of one run: what it takes of its inputs, and how it shapes that.
type Reading struct {
	Selection input.Selection `json:"selection"`
	Shaping   recipe.Shaping  `json:"shaping,omitzero"`
	Missing   Missing         `json:"missing,omitempty"`
	// MissingFill has the items of Shaping.Fill that products get where an input lacks them.
	MissingFill []string `json:"missing_fill,omitempty"`
	// StreamersFrom is that of the selection, without credentials.
	StreamersFrom []string `json:"streamers_from,omitempty"`
}

// Missing says what to do about a product or tree that only some inputs have. convert.Missing describes the values.
type Missing string

// The values of Missing.
const (
	MissingIsError Missing = ""
	MissingFill    Missing = "fill"
	MissingDrop    Missing = "drop"
)

// NewReading returns the options of a new run.
func NewReading(selection input.Selection, shaping recipe.Shaping, missing Missing) Reading {
	r := Reading{Selection: selection, Shaping: shaping, Missing: missing}
	r.StreamersFrom = job.Map(selection.StreamersFrom, remote.Redact)
	if missing == MissingFill {
		r.MissingFill = shaping.Fill
	}
	return r
}

// Arranges reports whether the rows are split or shuffled, which takes a pass of its own.
func (r Reading) Arranges() bool { return len(r.Shaping.Split) > 0 || r.Shaping.Shuffle != nil }

// Check refuses options that cannot be meant, whatever the inputs are.
func (r Reading) Check() error {
	if !slices.Contains([]Missing{MissingIsError, MissingFill, MissingDrop}, r.Missing) {
		return job.Errorf(job.ErrBadOption, "Options.Missing is fill or drop, not %q", r.Missing)
	}
	return job.Mark(job.ErrBadOption, r.Shaping.Check())
}

// Format is the options that hold for a whole output. What is empty has its default, or in an append the output's value.
type Format struct {
	// The first three are in the output's own description too, and are read from there.
	Store      string        `json:"store,omitempty"`
	Layout     layout.Layout `json:"layout,omitempty"`
	Serializer string        `json:"serializer,omitempty"`

	Compression hdf5io.Compression `json:"compression,omitzero"`
	Chunk       int64              `json:"chunk,omitempty"`
	Compounds   []string           `json:"compounds,omitempty"`
	Lossy       []string           `json:"lossy,omitempty"`
	AtRoot      bool               `json:"at_root,omitempty"`
	// SplitName says which of the run's splits the output has.
	SplitName string `json:"split,omitempty"`
}

// The serializers.
const (
	MessagePack = "msgpack"
	ROOT        = "root"
)

func (f *Format) describe(c *input.Conversion) {
	f.Store = strings.ToLower(c.Format)
	f.Layout = c.Layout
	f.Serializer = c.Serializer
}

// SettingsOf returns the settings of one of the record's runs.
func (r *Record) SettingsOf(run *Run) Settings { return Settings{run.Reading, r.Format} }

// Key returns a text that is the same for settings that give the same output.
func (s Settings) Key() string {
	s.Compression = cmp.Or(s.Compression, layout.DefaultCompression)
	s.Serializer = cmp.Or(s.Serializer, MessagePack)
	text, _ := json.Marshal(s) // nothing in them can fail to be encoded
	return string(text)
}

// CheckRecordable refuses what JSON would alter, so that the settings could not be repeated from the record.
func (s Settings) CheckRecordable() error {
	selection := s.Selection
	shaping := s.Shaping
	for _, text := range slices.Concat(
		selection.Trees, selection.Keep, selection.Drop, shaping.Texts(), s.Compounds, s.Lossy,
	) {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%q is not UTF-8; in a glob, * can stand for such bytes", text)
		}
	}
	return nil
}

// CheckAppendable refuses a format that asks for anything but what an existing output has.
func (f Format) CheckAppendable(output string, has Format) error {
	switch codec := cmp.Or(has.Compression, layout.DefaultCompression); {
	case f.Layout != layout.Columns && f.Layout != has.Layout:
		return fmt.Errorf("%s has the %v layout, so what is appended cannot have Options.Layout %v", output, has.Layout, f.Layout)
	case f.Serializer != "" && has.Serializer == "":
		return fmt.Errorf("Options.Serializer needs Options.Layout products or packed: the %v layout has no serialized rows", has.Layout)
	case cmp.Or(f.Serializer, has.Serializer) != has.Serializer:
		return fmt.Errorf("%s has the serializer %s, so what is appended cannot have Options.Serializer %s", output, has.Serializer, f.Serializer)
	case cmp.Or(f.Compression, codec) != codec:
		return fmt.Errorf("%s is compressed with %v, so what is appended cannot have Options.Compression %v", output, codec, f.Compression)
	case f.AtRoot && !has.AtRoot:
		return fmt.Errorf("%s was made without Options.AtRoot, so what is appended cannot have it", output)
	case len(f.Compounds) > 0 && !slices.Equal(f.Compounds, has.Compounds):
		return fmt.Errorf("%s has the compounds %q, so what is appended cannot have others", output, has.Compounds)
	case len(f.Lossy) > 0 && !slices.Equal(f.Lossy, has.Lossy):
		return fmt.Errorf("what is appended to %s gets the Options.Lossy that it was made with, which is %q; leave it out", output, has.Lossy)
	}
	return nil
}
