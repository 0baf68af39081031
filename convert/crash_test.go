package convert_test

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/hdf5io"
)

var errDiskFull = errors.New("the disk is full")

// failing lets so many writes and syncs through, and fails all after them.
type failing struct {
	hdf5io.Storage
	left *atomic.Int64
}

func (f failing) WriteAt(data []byte, at int64) (int, error) {
	if f.left.Add(-1) < 0 {
		n, _ := f.Storage.WriteAt(data[:len(data)/2*min(int(at), 1)], at) // but for the superblock, which is one sector
		return n, errDiskFull
	}
	return f.Storage.WriteAt(data, at)
}

// Sync leaves out the real one, which no test could tell from nothing.
func (f failing) Sync() error {
	if f.left.Add(-1) < 0 {
		return errDiskFull
	}
	return nil
}

func failingAfter(options convert.Options, operations int64) convert.Options {
	var left atomic.Int64
	left.Store(operations)
	options.Intercept(func(s hdf5io.Storage) hdf5io.Storage { return failing{s, &left} })
	return options
}

var small = convert.Selection{Trees: []string{"Events", "Runs", "sumOfWeights"}, Keep: []string{"event", "Jet_pt", "HLT_*"}}

func TestEveryFailedWriteCanBeResumed(t *testing.T) {
	inputs := []string{older, newer}
	for _, ranks := range []int{1, 2} {
		options := convert.Options{Selection: small, Checkpoint: 1, Resources: convert.Resources{Ranks: ranks}}
		resumed := 0
		for operations := int64(0); ; operations++ {
			dir := t.TempDir()
			output := filepath.Join(dir, "out.h5")
			_, err := convert.Convert(t.Context(), inputs, output, failingAfter(options, operations))
			if err == nil {
				break
			}
			require.ErrorContains(t, err, errDiskFull.Error())
			require.NoFileExists(t, output)
			summary, err := convert.Convert(t.Context(), inputs, output, convert.Options{Selection: small, Resume: true, Verify: true})
			require.NoError(t, err, "after %d", operations)
			requireFiles(t, dir, "out.h5")
			if summary.Resumed {
				resumed++
			}
		}
		assert.Greater(t, resumed, 10)
	}
}

func TestFailedRenameCanBeResumed(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.h5")
	options := convert.Options{Checkpoint: 1, Force: true}
	options.Progress = func(_, _ int64) { _ = os.MkdirAll(filepath.Join(output, "in the way"), 0o700) }
	_, err := convert.Convert(t.Context(), []string{older}, output, options)
	require.ErrorContains(t, err, "Options.Resume continues")
	require.NoError(t, os.RemoveAll(output))
	summary, err := convert.Convert(t.Context(), []string{older}, output, convert.Options{Resume: true, Verify: true})
	require.NoError(t, err)
	assert.True(t, summary.Resumed)
}

func TestResumeRefusesAnotherJob(t *testing.T) {
	inputs, output := copies(t, nano, 3), filepath.Join(t.TempDir(), "out.h5")
	run := func(options convert.Options, inputs ...string) error {
		_, err := convert.Convert(t.Context(), inputs, output, options)
		return err
	}
	for operations, resumable := int64(0), false; !resumable; operations++ {
		err := run(failingAfter(convert.Options{Checkpoint: 1}, operations), inputs[:2]...)
		require.ErrorContains(t, err, errDiskFull.Error())
		_, resumable = errors.AsType[convert.ResumableError](err)
	}
	require.ErrorContains(t, run(convert.Options{}, inputs[:2]...), "was begun and not finished")
	resume := convert.Options{Resume: true}
	for _, err := range []error{
		run(resume, inputs...), run(resume, inputs[1:]...), run(resume, inputs[1], inputs[0]),
		run(convert.Options{Resume: true, Selection: convert.Selection{Drop: []string{"run"}}}, inputs[:2]...),
		run(convert.Options{Resume: true, Layout: layouts[1]}, inputs[:2]...),
	} {
		require.ErrorContains(t, err, "begun with other inputs or options")
	}
	_, err := convert.Check(t.Context(), output+".root2h5-partial", convert.Resources{})
	require.ErrorContains(t, err, "not finished")

	require.NoError(t, run(resume, inputs[:2]...))
	summary, err := convert.Convert(t.Context(), inputs[:2], output, resume)
	require.NoError(t, err)
	assert.True(t, summary.FinishedBefore)
	require.ErrorContains(t, run(resume, inputs...), "made with other inputs or options")
}

func TestFailedAppendLeavesTheOldContentOrTheNew(t *testing.T) {
	// The first fits the output as it is. The second has a new trigger, for which the output is written anew.
	for _, added := range []string{copies(t, older, 1)[0], newer} {
		for _, ranks := range []int{1, 2} {
			options := convert.Options{Selection: small, Append: true, Resources: convert.Resources{Ranks: ranks}}
			before, _ := merged(t, options, older)
			old, err := os.ReadFile(before)
			require.NoError(t, err)
			after, _ := merged(t, options, older, added)
			states := []string{dumped(t, before, everything), dumped(t, after, everything)}
			for operations := int64(0); ; operations++ {
				require.NoError(t, os.WriteFile(before, old, 0o600))
				_, failure := convert.Convert(t.Context(), []string{added}, before, failingAfter(options, operations))
				require.Contains(t, states, dumped(t, before, everything))
				_, err := convert.Convert(t.Context(), []string{added}, before, convert.Options{Selection: small, Append: true, Resume: true})
				require.NoError(t, err)
				_, err = convert.Verify(t.Context(), []string{older, added}, before, convert.Resources{})
				require.NoError(t, err)
				if failure == nil {
					break
				}
			}
		}
	}
}

func TestKillWhileNamingCannotHarmTheOutput(t *testing.T) {
	output, _ := merged(t, convert.Options{}, older)
	require.NoError(t, os.Link(output, output+".root2h5-partial"))
	_, err := convert.Convert(t.Context(), []string{newer}, output, failingAfter(convert.Options{Force: true}, 1))
	require.ErrorIs(t, err, errDiskFull)
	require.NoError(t, verify(t, older, output))
	requireFiles(t, filepath.Dir(output), "out.h5")
}

func TestAppendRefusals(t *testing.T) {
	output, _ := merged(t, convert.Options{Selection: mergeable}, newer)
	want := dumped(t, output, everything)
	appending := func(input string, options convert.Options) error {
		options.Append, options.Selection = true, mergeable
		_, err := convert.Convert(t.Context(), []string{input}, output, options)
		return err
	}
	require.ErrorContains(t, appending(newer, convert.Options{}), "out.h5 already")
	require.ErrorContains(t, appending(older, convert.Options{}), "lacks Events/Jet_tagger")
	require.ErrorContains(t, appending(older, convert.Options{Missing: convert.MissingDrop}), "to drop it would lose")
	require.ErrorContains(t, appending(older, convert.Options{Layout: layouts[1]}), "has the columns layout")
	require.ErrorContains(t, appending(older, convert.Options{Compression: hdf5io.Compression{Codec: hdf5io.LZ4}}), "compressed with deflate:1")
	assert.Equal(t, want, dumped(t, output, everything))
	require.NoError(t, appending(older, convert.Options{Missing: convert.MissingFill, Verify: true}))
	_, err := convert.Verify(t.Context(), []string{newer, older}, output, convert.Resources{})
	require.NoError(t, err)
}
