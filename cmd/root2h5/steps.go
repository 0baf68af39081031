package main

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/recipe"
)

// addStepFlags adds the flags that are steps, which run in the order in which they are given.
func addStepFlags(flags *pflag.FlagSet, s *convert.Shaping) {
	addRecipeFlag(flags, s, "take flags, steps and samples from a YAML file")
	add := func(kind recipe.Kind, argument, usage string) {
		flags.Var(&parsed{kind: argument, parse: func(text string) error {
			step, err := newStep(kind, text)
			switch {
			case err != nil:
				return err
			case kind == recipe.Cut && s.Cut == "" && len(s.Steps) == 0:
				s.Cut = text
			default:
				s.Steps = append(s.Steps, step)
			}
			return nil
		}}, string(kind), usage)
	}
	add(recipe.Cut, "EXPR", "keep the events that pass, as in 'nJet >= 2 && any(Muon_pt > 20)'")
	add(recipe.Define, "NAME=EXPR", "add or replace a product, as in 'HT = sum(Jet_pt)'")
	add(recipe.Select, "TEXT", "keep some items of a collection, as in 'Jet where Jet_pt > 30'")
	add(recipe.Sort, "TEXT", "sort a collection, as in 'Jet by -Jet_pt'")
	add(recipe.Rows, "COLLECTION", "make one row of each item of a collection")
	add(recipe.LumiMask, "FILE", "keep the events that are in a CMS golden JSON")
	add(recipe.Unique, "KEY", "keep the first row of each key, such as run,luminosityBlock,event")
}

// newStep returns the step that a flag stands for. The text of a luminosity mask is the name of its file.
func newStep(kind recipe.Kind, text string) (recipe.Step, error) {
	if strings.TrimSpace(text) == "" {
		return recipe.Step{}, errors.New("it is empty")
	}
	if kind != recipe.LumiMask {
		return recipe.Step{Kind: kind, Text: text}, nil
	}
	file, err := os.Open(text)
	if err != nil {
		return recipe.Step{}, err
	}
	defer file.Close()
	lumis, err := recipe.ReadLumis(file)
	return recipe.Step{Kind: kind, Lumis: lumis}, err
}

// addOrderFlags adds the flags that say where each row goes.
func addOrderFlags(flags *pflag.FlagSet, s *convert.Shaping) {
	flags.StringArrayVar(&s.Split, "split", nil, "`NAME=EXPR` makes an output of the rows that pass, named as in -o 'jets_{split}.h5'")
	flags.Var(&parsed{kind: "SEED", parse: func(text string) error {
		seed, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return errors.New("want a whole number")
		}
		s.Shuffle = &seed
		return nil
	}}, "shuffle", "put all rows in a random order, which depends only on the seed and the inputs")
}
