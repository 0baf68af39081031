package rntuple

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/zeebo/xxh3"

	"example.org/root2h5/internal/pool"
)

// The types of envelope ("Envelopes").
const (
	headerEnvelope = iota + 1
	footerEnvelope
	pageListEnvelope
)

var envelopeNames = [...]string{headerEnvelope: "header", footerEnvelope: "footer", pageListEnvelope: "page list"}

// description is all that the envelopes say about an RNTuple.
type description struct {
	title          string
	headerChecksum uint64
	fields         []*field
	physical       []*physicalColumn
	aliases        []alias
	// streamerInfos describes the classes of streamer fields.
	streamerInfos string
	pageLists     []link
	attributeSets []setLink
	// clusters are in entry order, and none is empty.
	clusters []cluster
	entries  int64
}

// readOutline reads the header and the footer.
func readOutline(s *storage, a anchor) (*description, error) {
	d := &description{}
	var err error
	d.headerChecksum, err = s.parseEnvelope(a.header, headerEnvelope, d.parseHeader)
	if err != nil {
		return nil, err
	}
	_, err = s.parseEnvelope(a.footer, footerEnvelope, d.parseFooter)
	return d, err
}

func readDescription(s *storage, a anchor) (*description, error) {
	d, err := readOutline(s, a)
	if err != nil {
		return nil, err
	}
	for _, l := range d.pageLists {
		if _, err := s.parseEnvelope(l, pageListEnvelope, d.parsePageList); err != nil {
			return nil, err
		}
	}
	return d, d.orderClusters()
}

// parseEnvelope checks an envelope and gives its payload to parse, which must keep no part of it.
func (s *storage) parseEnvelope(l link, kind int, parse func(*frame)) (checksum uint64, err error) {
	data, err := s.load(l.locator, l.size, false)
	defer pool.Bytes.Put(data)
	if err == nil && len(data) < checksumSize {
		err = errShort
	}
	if err == nil {
		content, sum := cutChecksum(data)
		f := &frame{content, &err}
		checksum = le.Uint64(sum)
		if checksum != xxh3.Hash(content) {
			f.fail(errChecksum)
		}
		if f.u64() != uint64(len(data))<<16|uint64(kind) {
			f.fail(errors.New("the envelope has another type or length"))
		}
		parse(f)
	}
	if err != nil {
		return 0, fmt.Errorf("%s at byte %d: %w", envelopeNames[kind], l.at, err)
	}
	return checksum, nil
}

func (d *description) parseHeader(f *frame) {
	f.checkFeatures()
	f.text() // the name, which the key has too
	d.title = f.text()
	f.text() // the program that wrote it
	d.parseSchema(f)
}

func (d *description) parseFooter(f *frame) {
	f.checkFeatures()
	d.checkHeader(f)
	if extension := f.record(); len(extension.data) > 0 {
		d.parseSchema(&extension)
	}
	for group := range f.records() {
		group.take(8 + 8 + 4) // its entries and clusters, which its page list has too
		d.pageLists = append(d.pageLists, group.link())
	}
	if len(f.data) == 0 { // as before format 1.0.1
		return
	}
	for set := range f.records() {
		set.take(2 + 2) // the version of its schema
		size := set.u32()
		anchor := link{set.locator(), size}
		d.attributeSets = append(d.attributeSets, setLink{set.text(), anchor})
	}
}

func (d *description) checkHeader(f *frame) {
	if f.u64() != d.headerChecksum {
		f.fail(errors.New("it belongs to another header"))
	}
}

// checkFeatures fails if the RNTuple needs a feature that this package lacks ("Feature Flags").
func (f *frame) checkFeatures() {
	const flagsInWord = 63
	// Merging may add a representation to a field in a collection. To view.in, that is like any other.
	const nestedDeferredColumns = 1 << 0
	known := uint64(nestedDeferredColumns)
	for first := 0; ; first += flagsInWord {
		word := f.u64()
		if flags := word & (1<<flagsInWord - 1) &^ known; flags != 0 {
			f.fail(fmt.Errorf("feature %d of a later RNTuple format: %w", first+bits.TrailingZeros64(flags), errors.ErrUnsupported))
		}
		if word>>flagsInWord == 0 { // the top bit says that another word follows
			return
		}
		known = 0
	}
}
