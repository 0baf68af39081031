package hdf5io

import (
	"slices"

	"example.org/root2h5/zfp"
)

// Specification IV.A.2.l, "The Data Storage - Filter Pipeline Message".

// Filters says what is done to each chunk on its way to the file, in this order.
type Filters struct {
	// ZFP, unless it is the zero Mode, takes the place of Shuffle and Compression in each chunk whose values it keeps
	// within the mode's bound. A chunk with a NaN or an Inf is one that it does not. It implies Shuffle,
	// and libhdf5 needs a plugin for it. ChunkRows is best a multiple of 4.
	ZFP         zfp.Mode
	Shuffle     bool // group the bytes of the elements by significance
	Compression Compression
	Fletcher32  bool // add a checksum
}

const (
	filterDeflate    = 1
	filterShuffle    = 2
	filterFletcher32 = 3
	filterLZ4        = 32004
	filterZFP        = zfp.FilterID
	filterZstd       = 32015

	firstThirdPartyFilter = 256
)

// filter is a stage of a pipeline, with the one parameter that most need:
// a codec's level, or the size of the elements to shuffle.
type filter struct {
	id, parameter int
	zfp           *zfpStage // in place of the parameter
}

var codecFilters = map[Codec]int{Deflate: filterDeflate, Zstd: filterZstd, LZ4: filterLZ4}

// pipeline is the filters of a dataset, in the order of writing.
type pipeline []filter

func (f Filters) pipeline(t Datatype, chunk []int64) (pipeline, error) {
	if err := f.Compression.Validate(); err != nil {
		return nil, err
	}
	var p pipeline
	if f.ZFP != (zfp.Mode{}) {
		stage, err := newZFPStage(t, chunk, f.ZFP)
		if err != nil {
			return nil, err
		}
		p = append(p, filter{id: filterZFP, zfp: stage})
		f.Shuffle = true
	}
	if f.Shuffle {
		p = append(p, filter{id: filterShuffle, parameter: t.size})
	}
	if f.Compression.Compresses() {
		p = append(p, filter{id: codecFilters[f.Compression.Codec], parameter: f.Compression.Level})
	}
	if f.Fletcher32 {
		p = append(p, filter{id: filterFletcher32})
	}
	return p, nil
}

func (p pipeline) filters() Filters {
	var f Filters
	for _, stage := range p {
		switch stage.id {
		case filterZFP:
			if stage.zfp.codec != nil {
				f.ZFP = stage.zfp.codec.Mode()
			}
		case filterShuffle:
			f.Shuffle = true
		case filterDeflate:
			f.Compression = Compression{Deflate, stage.parameter}
		case filterZstd:
			f.Compression = Compression{Zstd, int(int32(stage.parameter))}
		case filterLZ4:
			f.Compression = Compression{Codec: LZ4}
		case filterFletcher32:
			f.Fletcher32 = true
		}
	}
	return f
}

// filterNames has a name for each filter of a plugin. The format leaves it optional, but without one h5repack 1.10
// writes past the end of the message, which it measures before it has loaded the plugin.
var filterNames = map[int]string{filterLZ4: "lz4\x00", filterZFP: "zfp\x00", filterZstd: "zstd\x00"}

func (p pipeline) encode() []byte { return p.encodeWith(filterNames) }

func (p pipeline) encodeWith(names map[int]string) []byte {
	// libhdf5 refuses to copy a variable-length dataset that has a mandatory filter.
	const optional = 1
	b := []byte{2, byte(len(p))}
	for _, stage := range p {
		b = append16(b, stage.id)
		if stage.id >= firstThirdPartyFilter {
			b = append16(b, len(names[stage.id]))
		}
		values := stage.values()
		b = append(append16(append16(b, optional), len(values)), names[stage.id]...)
		for _, v := range values {
			b = le.AppendUint32(b, v)
		}
	}
	return b
}

func (f filter) values() []uint32 {
	switch f.id {
	case filterFletcher32:
		return nil
	case filterZFP:
		return f.zfp.codec.CDValues()
	}
	return []uint32{uint32(f.parameter)}
}

func decodePipeline(c *cursor) pipeline {
	version := c.version("filter pipeline", 1, 2)
	p := make(pipeline, c.u8())
	if version == 1 {
		c.take(6)
	}
	for i := range p {
		p[i] = decodeFilter(c, version)
		switch id := p[i].id; {
		case id != filterShuffle && id != filterFletcher32 && !p[i].compresses():
			c.fail(unsupported("filter %d", id))
		case slices.ContainsFunc(p[:i], func(f filter) bool { return f.id == id }):
			c.fail(unsupported("filter %d applied twice", id))
		}
	}
	return p
}

func decodeFilter(c *cursor, version int) filter {
	f := filter{id: c.u16()}
	nameSize := 0
	if version == 1 || f.id >= firstThirdPartyFilter {
		nameSize = c.u16()
	}
	c.u16() // flags
	count := c.u16()
	c.take(nameSize)
	if version == 1 {
		count += count % 2
	}
	parameters := cursor{rest: c.take(4 * count)}
	if f.id == filterZFP {
		f.zfp = decodeZFPStage(parameters.rest)
	}
	f.parameter = parameters.u32()
	return f
}
