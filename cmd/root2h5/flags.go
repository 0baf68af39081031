package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"example.org/root2h5/convert"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/layout"
)

// parsed is a flag whose text goes through a function.
type parsed struct {
	kind, text string
	parse      func(string) error
}

func (p *parsed) Type() string   { return p.kind }
func (p *parsed) String() string { return p.text }

func (p *parsed) Set(text string) error {
	p.text = text
	return p.parse(text)
}

const selectionHelp = `
An input is a file, a directory, a glob, or a root://, http:// or https:// URL.
It may also be an Arrow IPC stream or file, and - is standard input.
--keep and --entries apply to the event tree: Events, events, CollectionTree or
EventData. In a file with none of these, every tree is one but for bookkeeping
such as Runs, sumWeights or metadata. Friends of the event tree keep the same
entries. Other trees stay whole unless a glob matches only there.
GLOB is a name, a pattern or a list of them with commas, and can be given again.
TREE/PRODUCT names one tree's product.`

func addSelectionFlags(flags *pflag.FlagSet, s *convert.Selection) {
	flags.StringArrayVar(&s.Trees, "tree", nil, "take only the trees and objects that match `GLOB`")
	flags.StringArrayVar(&s.Keep, "keep", nil, "take only the products that match `GLOB`")
	flags.StringArrayVar(&s.Drop, "drop", nil, "leave out the products that match `GLOB`")
	flags.Var(&parsed{kind: "A:B", parse: func(text string) (err error) {
		s.Entries, err = parseEntries(text)
		return err
	}}, "entries", "take entries from A up to but not including B, counting from 0; either may be left out")
	flags.BoolVar(&s.Recover, "recover", false, "take every complete entry of a file that is cut off or was never closed")
	flags.BoolVar(&s.Triggers, "triggers", false, "add a boolean for each trigger path of a CMS EDM file, named as in NanoAOD")
	flags.StringArrayVar(&s.StreamersFrom, "streamers-from", nil, "borrow from `FILE.root` the descriptions of classes that an input lacks")
}

func parseEntries(text string) (*events.Range, error) {
	from, to, isRange := strings.Cut(text, ":")
	start, badStart := strconv.ParseUint(cmp.Or(from, "0"), 10, 63)
	end, badEnd := strconv.ParseUint(cmp.Or(to, strconv.FormatInt(events.All.End, 10)), 10, 63)
	if !isRange || badStart != nil || badEnd != nil || end < start {
		return nil, errors.New("want a range such as 0:1000, 500: or :20")
	}
	return &events.Range{Start: int64(start), End: int64(end)}, nil
}

func addResourceFlags(flags *pflag.FlagSet, r *convert.Resources) {
	addProcessFlags(flags, r)
	flags.Var(countFlag(&r.Ranks, 1<<16), "ranks", "run as so many ranks within this process, as mpirun would")
}

func addProcessFlags(flags *pflag.FlagSet, r *convert.Resources) {
	const mostThreads, leastMemory = 4096, 64 << 20
	flags.Var(countFlag(&r.Batch, events.All.End), "batch", "the most events in one batch (default: sized from --memory)")
	flags.Var(sizeFlag(&r.Memory, leastMemory, 1<<50), "memory", "memory for the whole process (default: 32 MiB a core, at least 256 MiB)")
	flags.Var(countFlag(&r.Threads, mostThreads), "threads", "threads to work with (default: all cores)")
}

func countFlag[T int | int64](count *T, most T) pflag.Value {
	return &parsed{kind: "N", parse: func(text string) error {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < 1 {
			return errors.New("want a whole number, 1 or more")
		}
		*count = T(min(n, int64(most)))
		return nil
	}}
}

func sizeFlag(size *int64, least, most uint64) pflag.Value {
	p := &parsed{kind: "SIZE", parse: func(text string) error {
		n, err := humanize.ParseBytes(text)
		if err != nil || n < least || n > most {
			return fmt.Errorf("want a size from %s to %s", humanize.IBytes(least), humanize.IBytes(most))
		}
		*size = int64(n)
		return nil
	}}
	if *size != 0 {
		p.text = humanize.IBytes(uint64(*size))
	}
	return p
}

func compressFlag(c *hdf5io.Compression) pflag.Value {
	return &parsed{kind: "CODEC", text: layout.DefaultCompression.String(), parse: func(text string) error {
		return c.UnmarshalText([]byte(text))
	}}
}
