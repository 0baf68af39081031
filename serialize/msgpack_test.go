package serialize_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"
	"pgregory.net/rapid"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/testing/fuzzing"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

type values = []any

func field(name string, t *schema.Type) schema.Field { return schema.Field{Name: name, Type: t} }

// sample holds one value with every shape in it.
func sample() events.Column {
	hit := schema.RecordOf("Hit", field("id", schema.Of(schema.Uint64)), field("tag", schema.Of(schema.String)))
	track := schema.RecordOf("Track",
		field("pt", schema.Of(schema.Float32)), field("pt", schema.Of(schema.Int16, 2, 2)), field("hits", schema.ListOf(hit)))
	event := schema.RecordOf("",
		field("ok", schema.Of(schema.Bool)),
		schema.Field{Name: "tracks", Type: schema.ListOf(track), Inline: true},
		field("raw", schema.OpaqueBecause("unknown")),
		field("marks", schema.ListOf(schema.RecordOf(""))),
		field("\xff", schema.Of(schema.Float64)))
	return eventstest.ColumnOf(event, values{
		true,
		values{
			values{0.5, []int{1, -2, 300, -400}, values{values{uint64(math.MaxUint64), "µ"}, values{7, "a\xff"}}},
			values{math.Inf(-1), []int{0, 0, 0, 0}, values{}},
		},
		"abc", values{values{}, values{}}, 0.1,
	})
}

func encode(t require.TestingT, c *events.Column) []byte {
	data, err := serialize.NewMsgPack(c.Type).Append(nil, c, 0)
	require.NoError(t, err)
	return data
}

func TestMsgPackRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, rows := eventstest.Type(t, 5), rapid.IntRange(1, 20).Draw(t, "rows")
		want, got := eventstest.Column(t, typ, rows), events.NewColumn(typ)
		codec := serialize.NewMsgPack(typ)
		for row := range rows {
			data, err := codec.Append([]byte("kept"), &want, row)
			require.NoError(t, err)
			require.Equal(t, "kept", string(data[:4]))
			require.NoError(t, codec.Decode(&got, data[4:]))

			in := bytes.NewReader(data[4:])
			require.NoError(t, msgpack.NewDecoder(in).Skip())
			require.Zero(t, in.Len())
		}
		eventstest.RequireEqual(t, []events.Column{want}, []events.Column{got})
	})
}

func TestPythonReadsAndRewritesMsgPack(t *testing.T) {
	want := sample()
	repacked := oracle.Python(t, `
import msgpack, sys
got = msgpack.unpackb(bytes.fromhex(sys.argv[1]))
assert got == {
    "ok": True, "pt": [0.5, float("-inf")], "pt~2": [[[1, -2], [300, -400]], [[0, 0], [0, 0]]],
    "hits": {"id": [[2**64 - 1, 7], []], "tag": [["\u00b5", b"a\xff"], []]},
    "raw": b"abc", "marks": [{}, {}], b"\xff": 0.1}, got
print(msgpack.packb(got).hex(), end="")`, hex.EncodeToString(encode(t, &want)))

	got := events.NewColumn(want.Type)
	require.NoError(t, serialize.NewMsgPack(want.Type).Decode(&got, unhex(t, repacked)))
	eventstest.RequireEqual(t, []events.Column{want}, []events.Column{got})
}

func TestIntegersMatchTheLibrary(t *testing.T) {
	for shift := range 64 {
		for _, v := range []int64{1<<shift - 1, 1 << shift, -1 << shift, -1<<shift - 1} {
			var want bytes.Buffer
			require.NoError(t, msgpack.NewEncoder(&want).EncodeInt(v))
			c := eventstest.ColumnOf(schema.Of(schema.Int64), v)
			require.Equal(t, want.Bytes(), encode(t, &c), v)
		}
	}
}

func TestSignallingNaNKeepsItsBits(t *testing.T) {
	c := events.NewColumn(schema.Of(schema.Float32))
	data := unhex(t, "ca 7f800001")
	require.NoError(t, serialize.NewMsgPack(c.Type).Decode(&c, data))
	assert.Equal(t, unhex(t, "0100807f"), c.Data)
	assert.Equal(t, data, encode(t, &c))
}

func unhex(t *testing.T, s string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	require.NoError(t, err)
	return data
}

func TestDecodeRejectsWhatDoesNotFit(t *testing.T) {
	small := schema.Of(schema.Int8)
	pairs := schema.ListOf(schema.RecordOf("", field("a", small), field("b", small)))
	for _, test := range []struct {
		typ        *schema.Type
		data, want string
	}{
		{small, "cc 80", "128 does not fit int8"},
		{small, "d1 ff7f", "-129 does not fit int8"},
		{schema.Of(schema.Uint64), "ff", "-1 does not fit uint64"},
		{schema.Of(schema.Int64), "cf 8000000000000000", "does not fit int64"},
		{small, "c0", "code 0xc0 in place of int8"},
		{small, "01 01", "at byte 1: bytes follow"},
		{schema.Of(schema.Bool), "01", "in place of bool"},
		{schema.Of(schema.Float32), "cb 3fb999999999999a", "0.1 does not fit float32"},
		{schema.Of(schema.Float64), "01", "in place of float64"},
		{schema.Of(schema.Int8, 2), "91 01", "1 items in a fixed array of 2"},
		{schema.Of(schema.String), "c0", "nil in place"},
		{schema.OpaqueBecause(""), "a1 61", "in place of opaque"},
		{schema.ListOf(small), "dd 7fffffff", "unexpected EOF"},
		{pairs, "82 a161 9101 a162 90", `member "b": 0 items, but the members before it have 1`},
		{pairs, "82 a161 90 a163 90", "does not have the members"},
	} {
		c := events.NewColumn(test.typ)
		assert.ErrorContains(t, serialize.NewMsgPack(test.typ).Decode(&c, unhex(t, test.data)), test.want)
	}
}

func TestDecodeRejectsEveryTruncation(t *testing.T) {
	c := sample()
	data, codec := encode(t, &c), serialize.NewMsgPack(c.Type)
	for n := range data {
		c.Reset()
		require.Error(t, codec.Decode(&c, data[:n]))
	}
}

func TestMsgPackDoesNotAllocate(t *testing.T) {
	c := sample()
	data, codec := encode(t, &c), serialize.NewMsgPack(c.Type)
	allocations := testing.AllocsPerRun(1000, func() {
		data, _ = codec.Append(data[:0], &c, 0)
		c.Reset()
		_ = codec.Decode(&c, data)
	})
	// The race detector makes pools drop a share of what they are given.
	assert.LessOrEqual(t, allocations, 1.0)
}

func FuzzDecode(f *testing.F) {
	seed := sample()
	codec := serialize.NewMsgPack(seed.Type)
	f.Add(encode(f, &seed))
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzzing.LimitAllocation(t, 4<<20+256*uint64(len(data)))
		first, second := events.NewColumn(seed.Type), events.NewColumn(seed.Type)
		if codec.Decode(&first, data) != nil {
			return
		}
		eventstest.RequireWellFormed(t, &first, 1)
		require.True(t, json.Valid(serialize.AppendJSON(nil, &first, 0)))
		require.NoError(t, codec.Decode(&second, encode(t, &first)))
		eventstest.RequireEqual(t, []events.Column{first}, []events.Column{second})
	})
}

func BenchmarkMsgPack(b *testing.B) {
	jet := schema.RecordOf("", field("pt", schema.Of(schema.Float32)), field("eta", schema.Of(schema.Float64)),
		field("id", schema.Of(schema.Int32)))
	var jets values
	for i := range 30 {
		jets = append(jets, values{i, i, i * i})
	}
	c := eventstest.ColumnOf(schema.ListOf(jet), jets)
	data, codec := encode(b, &c), serialize.NewMsgPack(c.Type)
	b.Run("append", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			data, _ = codec.Append(data[:0], &c, 0)
		}
	})
	b.Run("decode", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			c.Reset()
			_ = codec.Decode(&c, data)
		}
	})
}
