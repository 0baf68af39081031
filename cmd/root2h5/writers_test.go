//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
)

// recordedInputs returns the names of an output's inputs, in order.
func recordedInputs(t *testing.T, output string) (names []string) {
	data := contents(t, output)
	file, err := layout.Open(bytes.NewReader(data), int64(len(data)), layout.ReadOptions{})
	require.NoError(t, err)
	text, err := file.Meta("conversion")
	require.NoError(t, err)
	var record struct {
		Runs []struct{ Sources []struct{ Name string } }
	}
	require.NoError(t, json.Unmarshal(text, &record))
	for _, run := range record.Runs {
		for _, source := range run.Sources {
			names = append(names, source.Name)
		}
	}
	return names
}

// appendOrDie appends an input, trying again while the output is in use, and kills the process after some time, if any.
func appendOrDie(t *testing.T, input, output string, lifetime time.Duration) (exitedWell bool) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		cmd := process(t, os.Args[0], "convert", input, "-o", output, "--append", "--threads", "1")
		var stderr strings.Builder
		cmd.Stderr = &stderr
		if !assert.NoError(t, cmd.Start()) { //nolint:testifylint // not on the goroutine of the test
			return false
		}
		if lifetime > 0 {
			time.AfterFunc(lifetime, func() { _ = cmd.Process.Kill() })
		}
		// A process that was killed while it wrote the first file may have left it complete, for --resume to name.
		if err := cmd.Wait(); err == nil || !cmd.ProcessState.Exited() || strings.Contains(stderr.String(), "begun and not finished") {
			return err == nil
		}
		if !assert.Contains(t, stderr.String(), "in use by another program") {
			return false
		}
	}
	assert.Fail(t, "the output stayed in use")
	return false
}

func TestRacingWritersLoseNothing(t *testing.T) {
	t.Parallel()
	const writers, rounds = 8, 50
	dir, inputs := t.TempDir(), make([]string, writers)
	for k := range inputs {
		inputs[k] = sample(t, dir, "plain.root", k)
		if k%3 == 1 { // a trigger of its own makes the output be written anew
			data := contents(t, sample(t, dir, "trigger.root", k))
			save(t, inputs[k], bytes.ReplaceAll(data, []byte("HLT_aaaa"), fmt.Appendf(nil, "HLT_aaa%d", k)))
		}
	}
	random := rand.New(rand.NewPCG(1, 3))
	killed, succeeded := 0, 0
	for range rounds {
		output, exitedWell := newOutput(t), make([]bool, writers)
		var all sync.WaitGroup
		for k, input := range inputs {
			var lifetime time.Duration
			if random.IntN(3) == 0 {
				lifetime = time.Duration(1+random.IntN(40)) * time.Millisecond
			}
			all.Go(func() { exitedWell[k] = appendOrDie(t, input, output, lifetime) })
		}
		all.Wait()
		if _, err := os.Stat(output); err != nil {
			require.NotContains(t, exitedWell, true)
			continue
		}
		recorded := recordedInputs(t, output)
		var ids []int
		for _, name := range recorded {
			k := slices.Index(inputs, name)
			ids = append(ids, span(10*k, 10*k+10)...)
		}
		for k, input := range inputs {
			if exitedWell[k] {
				require.Contains(t, recorded, input)
				succeeded++
			} else {
				killed++
			}
		}
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(recorded))), len(recorded))
		require.Equal(t, ids, idsOf(t, output))
		require.Equal(t, len(ids), fillsOf(t, output, "count"))
		succeed(t, slices.Concat([]string{"verify"}, recorded, []string{output})...)
	}
	assert.Greater(t, succeeded, writers*rounds/2)
	assert.Positive(t, killed)
}

func TestOutputIsInUseThroughoutAJob(t *testing.T) {
	for name, c := range map[string]struct {
		exists  bool
		fixture string
		options convert.Options
	}{
		"creating":  {false, "plain.root", convert.Options{}},
		"replacing": {true, "plain.root", convert.Options{Force: true}},
		"growing":   {true, "plain.root", convert.Options{Append: true}},
		"rewriting": {true, "trigger.root", convert.Options{Append: true}},
	} {
		t.Run(name, func(t *testing.T) {
			dir, output := t.TempDir(), newOutput(t)
			if c.exists {
				succeed(t, "convert", sample(t, dir, "plain.root", 0), "-o", output)
			}
			other := sample(t, dir, "plain.root", 2)
			var once sync.Once
			c.options.Progress = func(_, _ int64) {
				once.Do(func() {
					for _, flag := range []string{"--append", "--force"} {
						_, stderr, _ := command(t, "convert", other, "-o", output, flag)
						assert.Contains(t, stderr, "in use by another program", flag)
					}
				})
			}
			_, err := convert.Convert(t.Context(), []string{sample(t, dir, c.fixture, 1)}, output, c.options)
			require.NoError(t, err)
			assert.Subset(t, idsOf(t, output), span(10, 20))
			assert.Equal(t, []string{"out.h5"}, namesIn(t, filepath.Dir(output)))
		})
	}
}

func TestRewriteKeepsWhatGrowingKeeps(t *testing.T) {
	for name, link := range map[string]func(string, string) error{"symbolic": os.Symlink, "hard": os.Link} {
		for _, ranks := range []string{"1", "2"} {
			t.Run(name+ranks, func(t *testing.T) {
				dir, target, output := t.TempDir(), newOutput(t), newOutput(t)
				first, second := sample(t, dir, "plain.root", 0), sample(t, dir, "trigger.root", 1)
				succeed(t, "convert", first, "-o", target)
				const objects = `import sys, h5py
paths = "/", "Events", "Events/id", "count"
`
				oracle.Python(t, objects+`
with h5py.File(sys.argv[1], "r+") as f:
    for path in paths: f[path].attrs["note"] = path`, target)
				require.NoError(t, os.Chmod(target, 0o640))
				require.NoError(t, link(target, output))

				succeed(t, "convert", second, "-o", output, "--append", "--verify", "--ranks", ranks)
				succeed(t, "verify", first, second, target)
				oracle.Python(t, objects+`
for path in paths: assert h5py.File(sys.argv[1])[path].attrs["note"] == path`, output)
				viaLink, err := os.Stat(output)
				require.NoError(t, err)
				direct, err := os.Stat(target)
				require.NoError(t, err)
				assert.True(t, os.SameFile(viaLink, direct))
				assert.EqualValues(t, 0o640, direct.Mode())
				assert.Equal(t, []string{"out.h5"}, namesIn(t, filepath.Dir(target)))
			})
		}
	}
}

func TestAppendThatIsStoppedWhileItVerifiesAddsNothing(t *testing.T) {
	dir, output := t.TempDir(), newOutput(t)
	succeed(t, "convert", sample(t, dir, "plain.root", 0), "-o", output)
	before := contents(t, output)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	options := convert.Options{Append: true, Verify: true, Resources: convert.Resources{Threads: 1}}
	var last int64
	options.Progress = func(done, _ int64) {
		if done < last { // it counts from 0 again
			stop()
		}
		last = done
	}
	_, err := convert.Convert(ctx, []string{sample(t, dir, "plain.root", 1)}, output, options)
	require.ErrorIs(t, err, context.Canceled)
	assert.True(t, bytes.Equal(before, contents(t, output)))
}
