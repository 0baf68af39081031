package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/recipe"
)

// features has, for each thing that a run may need of the program that repeats it, a test of whether it does.
// Whatever changes the values of an output gets a line here, so that a version without it refuses the record.
var features = map[string]func(*Run) bool{
	"cut":     func(r *Run) bool { return r.Shaping.Cut != "" },
	"pad":     func(r *Run) bool { return len(r.Shaping.Pad) > 0 },
	"set":     func(r *Run) bool { return len(r.Shaping.Set) > 0 },
	"steps":   func(r *Run) bool { return len(r.Shaping.Steps) > 0 },
	"samples": func(r *Run) bool { return len(r.Shaping.Samples) > 0 },
	"split":   func(r *Run) bool { return len(r.Shaping.Split) > 0 },
	"shuffle": func(r *Run) bool { return r.Shaping.Shuffle != nil },
	"members": func(r *Run) bool {
		isNarrowed := func(c Contribution) bool { return len(c.Narrowed) > 0 }
		return slices.ContainsFunc(r.Sources, func(s *Source) bool { return slices.ContainsFunc(s.Trees, isNarrowed) })
	},
	"missing":        func(r *Run) bool { return r.Missing != MissingIsError },
	"triggers":       func(r *Run) bool { return r.Selection.Triggers },
	"lent streamers": func(r *Run) bool { return len(r.Lenders) > 0 },
	"conversions as inputs": func(r *Run) bool {
		return slices.ContainsFunc(r.Sources, func(s *Source) bool { return s.Store != "" })
	},
}

func (r *Record) features() (needs []string) {
	for _, name := range slices.Sorted(maps.Keys(features)) {
		if slices.ContainsFunc(r.Runs, features[name]) {
			needs = append(needs, name)
		}
	}
	return needs
}

// checkFeatures refuses a record that names a feature, or holds an option, that this version does not have.
func checkFeatures(data []byte) error {
	var outline struct {
		Needs    []string
		Revision int
		Runs     []struct{ Selection, Shaping json.RawMessage }
	}
	if err := json.Unmarshal(data, &outline); err != nil {
		return err
	}
	for _, name := range outline.Needs {
		if features[name] == nil {
			return needsNewer(fmt.Sprintf("the feature %q", name))
		}
	}
	if outline.Revision > Revision {
		return needsNewer(fmt.Sprint("revision ", outline.Revision))
	}
	for _, run := range outline.Runs {
		var shaping recipe.Shaping
		if err := errors.Join(decodeStrictly(run.Selection, new(input.Selection)), decodeStrictly(run.Shaping, &shaping)); err != nil {
			return needsNewer(fmt.Sprintf("an option that is not known (%v)", err))
		}
		for _, step := range shaping.AllSteps() {
			if !slices.Contains(recipe.Kinds, step.Kind) {
				return needsNewer(fmt.Sprintf("the step %q", step.Kind))
			}
		}
	}
	return nil
}

func needsNewer(what string) error {
	return job.Errorf(errors.ErrUnsupported, "it has %s, which needs a newer root2h5", what)
}

func decodeStrictly(data []byte, value any) error {
	if len(data) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}
