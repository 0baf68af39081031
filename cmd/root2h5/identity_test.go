package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
)

func TestFilesWithoutUUIDAreKnownByContent(t *testing.T) {
	a, b := jobs+"no_uuid_a.root", jobs+"no_uuid_b.root"
	fresh := newOutput(t)
	succeed(t, "convert", a, "-o", fresh, "--append", "--resume")
	for _, output := range []string{fresh, released(t, "no_uuid_a")} {
		assert.Contains(t, succeed(t, "convert", b, "-o", output, "--append", "--resume"), "10 events appended")
		for _, again := range []string{a, b, save(t, filepath.Join(t.TempDir(), "copy.root"), contents(t, a))} {
			assert.Contains(t, refused(t, "convert", again, "-o", output, "--append"), "is the same file as")
			assert.Contains(t, succeed(t, "convert", again, "-o", output, "--append", "--resume"), "finished already")
		}
		assert.Equal(t, span(mark, mark+20), idsOf(t, output))
		succeed(t, "verify", a, b, output)
	}
	twin := save(t, filepath.Join(t.TempDir(), "twin.root"), contents(t, a))
	assert.Contains(t, refused(t, "convert", a, b, twin, "-o", newOutput(t)), "is the same file as")
}

func TestFilesFromOneTemplateAreDifferentFiles(t *testing.T) {
	dir, output := t.TempDir(), newOutput(t)
	var inputs []string
	for k, name := range []string{"a.root", "b.root", "c.root"} {
		inputs = append(inputs, save(t, filepath.Join(dir, name), renumbered(t, "plain.root", k)))
	}
	succeed(t, "convert", inputs[0], inputs[1], "-o", output)
	succeed(t, "convert", inputs[2], "-o", output, "--append", "--resume")
	assert.Equal(t, span(0, 30), idsOf(t, output))
	succeed(t, slices.Concat([]string{"verify"}, inputs, []string{output})...)
	assert.Contains(t, refused(t, "convert", inputs[1], "-o", output, "--append"), "b.root, which is in")
}

func TestResumeNoticesAChangedInput(t *testing.T) {
	plain := contents(t, jobs+"plain.root")
	for name, changed := range map[string][]byte{
		"a parameter": contents(t, jobs+"updated.root"),
		"one value":   withID(t, plain, 7, 99),
	} {
		t.Run(name, func(t *testing.T) {
			input, output, appended := save(t, filepath.Join(t.TempDir(), "plain.root"), plain), newOutput(t), newOutput(t)
			succeed(t, "convert", input, "-o", output)
			succeed(t, "convert", sample(t, t.TempDir(), "plain.root", 1), "-o", appended)
			succeed(t, "convert", input, "-o", appended, "--append")

			save(t, input, plain) // as when a job stages its input again
			assert.Contains(t, succeed(t, "convert", input, "-o", output, "--resume"), "finished already")
			assert.Contains(t, succeed(t, "convert", input, "-o", appended, "--resume", "--append"), "finished already")
			assert.Contains(t, succeed(t, "convert", input, "-o", released(t, "plain"), "--resume"), "finished already")

			save(t, input, changed)
			assert.Contains(t, refused(t, "convert", input, "-o", output, "--resume"), "plain.root has changed since")
			assert.Contains(t, refused(t, "convert", input, "-o", appended, "--resume", "--append"), "counted twice")
			assert.Contains(t, refused(t, "convert", input, "-o", released(t, "plain"), "--resume"), "other inputs")
		})
	}
}

func TestAGrownFileIsNotAppendedAgain(t *testing.T) {
	for _, prefix := range []string{"", "no_uuid_"} {
		input, output := filepath.Join(t.TempDir(), "job.root"), newOutput(t)
		succeed(t, "convert", save(t, input, contents(t, jobs+prefix+"early.root")), "-o", output)
		save(t, input, contents(t, jobs+prefix+"grown.root"))
		assert.Contains(t, refused(t, "convert", input, "-o", output, "--append"), "another state of")
		assert.Equal(t, span(0, 5), idsOf(t, output))
	}
	assert.Contains(t, refused(t, "convert", jobs+"early.root", jobs+"grown.root", "-o", newOutput(t)), "another state of")
}

func TestAnInputThatChangesDuringTheJobIsAnError(t *testing.T) {
	for _, options := range []convert.Options{{}, {SkipBadFiles: true}, {Resources: convert.Resources{Ranks: 2}}} {
		for victim := range 2 {
			dir, output := t.TempDir(), newOutput(t)
			inputs := []string{sample(t, dir, "plain.root", 0), sample(t, dir, "plain.root", 1)}
			before, err := os.Stat(inputs[victim])
			require.NoError(t, err)
			options.Progress = func(_, _ int64) {
				if f, err := os.OpenFile(inputs[victim], os.O_WRONLY, 0); assert.NoError(t, err) {
					_, err = f.WriteAt([]byte{0xFF}, before.Size()-1)
					assert.NoError(t, errors.Join(err, f.Close(), os.Chtimes(f.Name(), before.ModTime(), before.ModTime())))
				}
			}
			time.Sleep(20 * time.Millisecond) // a file's times are as coarse as the kernel's clock
			_, err = convert.Convert(t.Context(), inputs, output, options)
			require.ErrorContains(t, err, inputs[victim]+": it has changed since the job began")
			assert.Empty(t, namesIn(t, filepath.Dir(output)))
		}
	}
}

func TestACheckpointOfAChangedInputIsNotFinished(t *testing.T) {
	for _, changes := range []bool{false, true} {
		dir, output := t.TempDir(), newOutput(t)
		first := save(t, filepath.Join(dir, "first.root"), contents(t, jobs+"plain.root"))
		inputs := []string{first, sample(t, dir, "plain.root", 1), sample(t, dir, "plain.root", 2)}
		ctx, stop := context.WithCancel(t.Context())
		options := convert.Options{Checkpoint: 1}
		options.Progress = func(done, total int64) {
			if done > total/2 {
				stop()
			}
		}
		_, err := convert.Convert(ctx, inputs, output, options)
		require.ErrorAs(t, err, new(convert.ResumableError))
		time.Sleep(20 * time.Millisecond)
		resume := slices.Concat([]string{"convert", "--resume", "-o", output}, inputs)
		if changes {
			save(t, first, withID(t, contents(t, first), 3, 99))
			assert.Contains(t, refused(t, resume...), "an input has changed")
			assert.NoFileExists(t, output)
		} else {
			save(t, first, contents(t, first))
			assert.Contains(t, succeed(t, resume...), "resumed")
		}
	}
}
