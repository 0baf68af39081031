package recipe

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.org/root2h5/internal/recipe/steps"
)

// Lumis has, for each run, ranges of luminosity blocks from the first to the last, both included.
// Its JSON is that of a CMS golden JSON.
type Lumis map[uint32][][2]uint32

func (l Lumis) ranges() (all []steps.LumiRange) {
	for run, ranges := range l {
		for _, r := range ranges {
			all = append(all, steps.LumiRange{Run: run, First: r[0], Last: r[1]})
		}
	}
	return all
}

const lumisExample = `a golden JSON is like {"315257": [[1, 88], [91, 92]]}`

// ReadLumis reads a CMS golden JSON, in UTF-8 or with a byte order mark. A run that is given twice gets all its ranges.
func ReadLumis(r io.Reader) (Lumis, error) {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	lumis, err := decodeLumis(decoder)
	if err != nil {
		line := 1 + bytes.Count(text[:decoder.InputOffset()], []byte("\n"))
		return nil, fmt.Errorf("line %d: %w; %s", line, err, lumisExample)
	}
	return lumis, nil
}

func decodeLumis(decoder *json.Decoder) (Lumis, error) {
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return nil, errors.New("it does not start with {")
	}
	lumis := Lumis{}
	for decoder.More() {
		if err := lumis.decodeRun(decoder); err != nil {
			return nil, err
		}
	}
	if _, err := decoder.Token(); err != nil {
		return nil, errors.New("it does not end with }")
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("it goes on after its }")
	}
	if len(lumis) == 0 {
		return nil, errors.New("it has no luminosity block, and so would keep no event")
	}
	return lumis, nil
}

func (l Lumis) decodeRun(decoder *json.Decoder) error {
	key, err := decoder.Token()
	if err != nil {
		return err
	}
	run, err := strconv.ParseUint(fmt.Sprint(key), 10, 32)
	if err != nil {
		return fmt.Errorf("%.40q is not the number of a run", key)
	}
	var ranges [][]json.Number
	if err := decoder.Decode(&ranges); err != nil {
		return fmt.Errorf("run %d does not have a list of ranges", run)
	}
	for _, r := range ranges {
		blocks, ok := parseRange(r)
		if !ok {
			return fmt.Errorf("run %d has the range %.60s, which is not [first, last]", run, fmt.Sprint(r))
		}
		l[uint32(run)] = append(l[uint32(run)], blocks)
	}
	return nil
}

// parseRange takes 5.0 and "5" for 5, as tools for tables may write them.
func parseRange(numbers []json.Number) (blocks [2]uint32, ok bool) {
	if len(numbers) != len(blocks) {
		return blocks, false
	}
	for i, number := range numbers {
		value, err := number.Float64()
		if err != nil || value != math.Trunc(value) || value < 0 || value > math.MaxUint32 {
			return blocks, false
		}
		blocks[i] = uint32(value)
	}
	return blocks, blocks[0] <= blocks[1]
}
