package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/job/filelist"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/spelling"
)

// recipeFlag is --recipe. The keys of its file count as flags that stand in its place on the command line, but a flag
// that takes one value keeps the one that the command line gives.
type recipeFlag struct {
	flags *pflag.FlagSet
	// shaping is nil for a command that takes only the inputs from a recipe.
	shaping *convert.Shaping
	file    *yamlFile
	// files are the inputs outside any sample, and samples has those of each sample, before they are expanded.
	files   []string
	samples [][]string
}

// recipeError is a mistake in a recipe's file, which needs no word about the flag.
type recipeError struct{ error }

func addRecipeFlag(flags *pflag.FlagSet, s *convert.Shaping, usage string) {
	flags.Var(&recipeFlag{flags: flags, shaping: s}, "recipe", usage)
}

// recipeOf returns the command's recipe, which is empty if none is given.
func recipeOf(command *cobra.Command) *recipeFlag {
	if flag := command.Flags().Lookup("recipe"); flag != nil {
		return flag.Value.(*recipeFlag)
	}
	return new(recipeFlag)
}

func (r *recipeFlag) Type() string   { return "FILE" }
func (r *recipeFlag) String() string { return "" }

func (r *recipeFlag) Set(name string) (err error) {
	if r.file != nil {
		return errors.New("a job has one recipe")
	}
	r.file, err = readYAML(name)
	if err == nil {
		err = r.file.eachPair(r.file.root, "a recipe", r.setKey)
	}
	if err == nil && len(r.files) > 0 && len(r.samples) > 0 {
		err = fmt.Errorf("%s has both files and samples; put those files in a sample", name)
	}
	if err != nil {
		return recipeError{err}
	}
	return nil
}

// outputKeys describe the output of convert, and mean something else to other commands.
var outputKeys = []string{"output", "force", "compress"}

func (r *recipeFlag) setKey(key, value *yaml.Node) (err error) {
	switch name := key.Value; {
	case name == "samples":
		return r.file.eachItem(value, r.addSample)
	case name == "files":
		r.files, err = r.paths(value)
		return err
	case name == "steps" || isStep(name):
		list, err := r.steps(key, value)
		if r.shaping != nil {
			r.shaping.Steps = append(r.shaping.Steps, list...)
		}
		return err
	}
	flag := r.flags.Lookup(key.Value)
	ofConvert := convertCommand().Flags()
	isConvert := r.flags.Name() == ofConvert.Name()
	switch {
	case key.Value == "recipe" || key.Value == "help":
		return r.file.errorAt(key, "a recipe cannot have the key %s", key.Value)
	case flag == nil && ofConvert.Lookup(key.Value) == nil:
		known := []string{"samples", "steps", "files"}
		ofConvert.VisitAll(func(f *pflag.Flag) { known = append(known, f.Name) })
		r.flags.VisitAll(func(f *pflag.Flag) { known = append(known, f.Name) })
		return r.unknownKey(key, known, "the keys are samples, steps, files and the long flags")
	case flag == nil || !isConvert && slices.Contains(outputKeys, key.Value):
		return nil // one recipe serves every command
	}
	return r.setFlag(flag, key, value)
}

func (r *recipeFlag) unknownKey(key *yaml.Node, known []string, otherwise string) error {
	if similar := spelling.Suggest(strings.TrimLeft(key.Value, "-"), known); len(similar) > 0 {
		return r.file.errorAt(key, "there is no key %.80q here; did you mean %s?", key.Value, similar[0])
	}
	return r.file.errorAt(key, "there is no key %.80q here; %s", key.Value, otherwise)
}

func (r *recipeFlag) setFlag(flag *pflag.Flag, key, value *yaml.Node) error {
	texts, err := r.texts(key.Value, value)
	if err != nil {
		return err
	}
	_, isList := flag.Value.(pflag.SliceValue)
	switch {
	case !isList && len(texts) != 1:
		return r.file.errorAt(value, "%s takes one value", flag.Name)
	case !isList && flag.Changed:
		return nil
	}
	argument, _ := pflag.UnquoteUsage(flag)
	for _, text := range texts {
		var isOn bool
		if flag.Value.Type() == "bool" && value.Decode(&isOn) == nil { // YAML has yes and no too
			text = fmt.Sprint(isOn)
		}
		if slices.Contains([]string{"FILE", "LIST", "DIR"}, argument) {
			text = r.path(text)
		}
		if err := flag.Value.Set(text); err != nil {
			return r.file.errorAt(value, "%s: %q: %w", flag.Name, remote.Redact(text), err)
		}
		flag.Changed = true
	}
	return nil
}

// texts returns the arguments that a value stands for: itself, each item of a list, or NAME=VALUE for each key of a mapping.
func (r *recipeFlag) texts(key string, value *yaml.Node) (texts []string, err error) {
	addPair := func(name, inner *yaml.Node) error {
		text, err := r.file.text(inner, name.Value)
		if key == "set" && inner.Style != 0 { // "2018" in quotes is a string
			text = `"` + text + `"`
		}
		if key == string(recipe.Define) || key == "split" {
			texts = append(texts, name.Value+" = "+text)
		} else {
			texts = append(texts, name.Value+"="+text)
		}
		return err
	}
	err = r.file.eachItem(value, func(item *yaml.Node) error {
		if item.Kind == yaml.MappingNode && slices.Contains([]string{"set", "define", "split", "pad", "fill", "compound", "lossy"}, key) {
			return r.file.eachPair(item, key, addPair)
		}
		text, err := r.file.text(item, key)
		texts = append(texts, text)
		return err
	})
	return texts, err
}

// path returns a name from the recipe as one from the current directory.
func (r *recipeFlag) path(name string) string {
	if name == "-" || remote.IsURL(name) || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(r.file.name), name)
}

func (r *recipeFlag) paths(value *yaml.Node) ([]string, error) {
	names, err := r.texts("files", value)
	for i, name := range names {
		names[i] = r.path(name)
	}
	return names, err
}

func isStep(key string) bool { return slices.Contains(recipe.Kinds, recipe.Kind(key)) }

func stepKeys() (keys []string) {
	for _, kind := range recipe.Kinds {
		keys = append(keys, string(kind))
	}
	return keys
}

// steps returns the steps under the key "steps", or under the name of a step.
func (r *recipeFlag) steps(key, value *yaml.Node) (list []recipe.Step, err error) {
	add := func(key, value *yaml.Node) error {
		if !isStep(key.Value) {
			return r.unknownKey(key, stepKeys(), "the steps are "+strings.Join(stepKeys(), ", "))
		}
		more, err := r.stepsOfKind(recipe.Kind(key.Value), value)
		list = append(list, more...)
		return err
	}
	if r.shaping == nil {
		return nil, nil
	}
	if key.Value != "steps" {
		err = add(key, value)
		return list, err
	}
	err = r.file.eachItem(value, func(item *yaml.Node) error { return r.file.eachPair(item, "a step", add) })
	return list, err
}

func (r *recipeFlag) stepsOfKind(kind recipe.Kind, value *yaml.Node) (list []recipe.Step, err error) {
	add := func(at *yaml.Node, text string) error {
		if kind == recipe.LumiMask {
			text = r.path(text)
		}
		step, err := newStep(kind, text)
		if err != nil {
			return r.file.errorAt(at, "%s %q: %w", kind, text, err)
		}
		step.Place = r.file.place(at)
		list = append(list, step)
		return nil
	}
	if kind == recipe.Unique { // a list is the parts of one key
		parts, err := r.texts(string(kind), value)
		if err == nil {
			err = add(value, strings.Join(parts, ","))
		}
		return list, err
	}
	err = r.file.eachItem(value, func(item *yaml.Node) error {
		texts, err := r.texts(string(kind), item)
		for i, text := range texts {
			at := item
			if len(item.Content) == 2*len(texts) { // each key of a mapping has its own line
				at = item.Content[2*i]
			}
			err = cmp.Or(err, add(at, text))
		}
		return err
	})
	return list, err
}

func (r *recipeFlag) addSample(node *yaml.Node) error {
	var sample recipe.Sample
	var files []string
	var label string
	err := r.file.eachPair(node, "a sample", func(key, value *yaml.Node) (err error) {
		var names []string
		switch name := key.Value; {
		case name == "name":
			sample.Name, err = r.file.text(value, name)
		case name == "set":
			sample.Set, err = r.texts(name, value)
		case name == "files" || name == "files-from":
			names, err = r.sampleFiles(name, value)
			files = append(files, names...)
			written, _ := r.texts(name, value)
			label = cmp.Or(label, remote.Redact(cmp.Or(written...)))
		case name == "steps" || isStep(name):
			var list []recipe.Step
			list, err = r.steps(key, value)
			sample.Steps = append(sample.Steps, list...)
		default:
			known := []string{"name", "files", "files-from", "set", "steps"}
			return r.unknownKey(key, known, "a sample has "+strings.Join(known, ", "))
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = r.file.errorAt(node, "the sample has no files")
	}
	r.samples = append(r.samples, files)
	if r.shaping != nil {
		sample.Name = cmp.Or(sample.Name, label)
		r.shaping.Samples = append(r.shaping.Samples, sample)
	}
	return err
}

// sampleFiles returns the names under the key files, or in the lists under files-from.
func (r *recipeFlag) sampleFiles(key string, value *yaml.Node) (files []string, err error) {
	names, err := r.paths(value)
	if key == "files" || err != nil {
		return names, err
	}
	for _, list := range names {
		listed, err := readListFile(list)
		if err != nil {
			return nil, r.file.errorAt(value, "%s: %w", key, err)
		}
		files = append(files, listed...)
	}
	return files, nil
}

func (r *recipeFlag) hasInputs() bool { return len(r.files)+len(r.samples) > 0 }

// listSamples returns the files of all samples, as listInputs does, and tells each sample how many are its own.
func (r *recipeFlag) listSamples() (files, passedOver []string, err error) {
	for i, names := range r.samples {
		own, skipped, err := filelist.Expand(names)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: sample %d: %w", r.file.name, i+1, err)
		}
		if r.shaping != nil {
			r.shaping.Samples[i].Inputs = len(own)
		}
		files = append(files, own...)
		passedOver = append(passedOver, skipped...)
	}
	return files, passedOver, nil
}
