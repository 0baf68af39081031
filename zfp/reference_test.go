package zfp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/zfp"
)

// Between them, these end in partial blocks of 1, 2 and 3 values, and along every axis.
var referenceShapes = [][]int{{1}, {1002}, {75, 9}, {74, 3}, {73, 6, 7}, {75, 5, 6, 7}, {2, 3, 1, 5}}

// reference returns the stream that the zfp command makes, and the values that it decodes from it.
func reference(t *testing.T, typ zfp.Type, shape []int, values []byte, flags string) (stream, decoded []byte) {
	dir := t.TempDir()
	in, out := filepath.Join(dir, "in"), filepath.Join(dir, "out")
	require.NoError(t, os.WriteFile(in, values, 0o600))
	flags += fmt.Sprintf(" -q -z - -t %c%d -%d", typ.String()[0], 8*typ.Size(), len(shape))
	for _, side := range slices.Backward(shape) {
		flags += fmt.Sprint(" ", side)
	}
	stream = []byte(oracle.Run(t, "zfp", append(strings.Fields(flags), "-i", in, "-o", out)...))
	decoded, err := os.ReadFile(out)
	require.NoError(t, err)
	return stream, decoded
}

// requireSame is require.Equal without a dump of both sides.
func requireSame(t *testing.T, want, got []byte, what string) {
	t.Helper()
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			require.Equal(t, want[i], got[i], "%s: byte %d", what, i)
		}
	}
	require.Len(t, got, len(want), what)
}

func TestBareStreamsEqualTheReference(t *testing.T) {
	forEachArray(t, referenceShapes, func(t *testing.T, typ zfp.Type, shape []int) {
		values := awkward(typ, shape)
		for flags, mode := range map[string]zfp.Mode{
			"-R": zfp.Reversible(), "-r 5.3": zfp.Rate(5.3), "-p 19": zfp.Precision(19), "-a 1e-3": zfp.Accuracy(1e-3),
		} {
			wantStream, wantValues := reference(t, typ, shape, values, flags)
			stream, decoded := roundTrip(t, newCodec(t, typ, shape, mode), values)
			requireSame(t, wantStream, stream, flags+" stream")
			requireSame(t, wantValues, decoded, flags+" values")
		}
	})
}

func TestStreamsWithHeadersEqualTheReference(t *testing.T) {
	modes := map[string]zfp.Mode{"-R": zfp.Reversible()}
	for _, rate := range []float64{0.3, 2, 8, 32.1, 70} {
		modes[fmt.Sprint("-r ", rate)] = zfp.Rate(rate)
	}
	for _, planes := range []int{1, 32, 47, 64} {
		modes[fmt.Sprint("-p ", planes)] = zfp.Precision(planes)
	}
	for _, tolerance := range []float64{0, 1e-320, 1e-40, 1, 0x1p843, 0x1p844} {
		modes[fmt.Sprint("-a ", tolerance)] = zfp.Accuracy(tolerance)
	}
	experts := []string{"-c 40 90 20 -12", "-c 1 300 64 -1074", "-c 77 77 9 -1074", "-c 1 700 25 -1075"}

	forEachArray(t, referenceShapes[1:6], func(t *testing.T, typ zfp.Type, shape []int) {
		values := awkward(typ, shape)
		compare := func(flags string) *zfp.Codec {
			wantStream, wantValues := reference(t, typ, shape, values, "-h "+flags)
			c, err := zfp.ParseHeader(wantStream)
			require.NoError(t, err, flags)
			stream, err := c.EncodeWithHeader(nil, values)
			require.NoError(t, err, flags)
			requireSame(t, wantStream, stream, flags+" stream")
			decoded, err := zfp.DecodeWithHeader(nil, wantStream)
			require.NoError(t, err, flags)
			requireSame(t, wantValues, decoded, flags+" values")
			return c
		}
		for flags, mode := range modes {
			require.Equal(t, newCodec(t, typ, shape, mode), compare(flags), flags)
		}
		for _, flags := range experts {
			compare(flags)
		}
	})
}
