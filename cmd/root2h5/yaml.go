package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// yamlFile is a YAML document whose values are taken as they are written, and whose errors name their line.
type yamlFile struct {
	name  string
	lines []string
	root  *yaml.Node
}

const quotingAdvice = `put quotes around a value that starts with ! * & [ or {, has ": " or " #" in it, or has braces inside [ ]`

func readYAML(name string) (*yamlFile, error) {
	const largest = 16 << 20
	file := os.Stdin
	if name != "-" {
		opened, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		file = opened
	}
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, largest+1), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	if len(text) > largest {
		return nil, fmt.Errorf("%s is too large to be a recipe", name)
	}
	f := &yamlFile{name: name, lines: strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && f.root == nil:
			return nil, fmt.Errorf("%s is empty", name)
		case errors.Is(err, io.EOF):
			return f, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %s; indent with spaces, and %s", name, strings.TrimPrefix(err.Error(), "yaml: "), quotingAdvice)
		case isNull(document.Content[0]):
		case f.root != nil:
			return nil, f.errorAt(&document, "a recipe is one document, so it cannot go on after ---")
		default:
			f.root = document.Content[0]
		}
	}
}

func (f *yamlFile) place(node *yaml.Node) string { return fmt.Sprintf("%s:%d", f.name, node.Line) }

func (f *yamlFile) errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s: %w", f.place(node), fmt.Errorf(format, args...))
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// text returns a single value. The key is for errors.
func (f *yamlFile) text(node *yaml.Node, key string) (string, error) {
	switch {
	case f.hasTag(node): // YAML would drop the "not" of an expression
		return "", f.errorAt(node, "%s: put quotes around a value that starts with !", key)
	case node.Kind != yaml.ScalarNode:
		return "", f.errorAt(node, "%s: this is not a single value; %s", key, quotingAdvice)
	case isNull(node):
		return "", f.errorAt(node, "%s has no value", key)
	}
	return strings.TrimSpace(node.Value), nil
}

// hasTag looks at the text, since a node does not show a tag that is only "!".
func (f *yamlFile) hasTag(node *yaml.Node) bool {
	if node.Style&yaml.TaggedStyle != 0 || node.Line < 1 || node.Line > len(f.lines) {
		return node.Style&yaml.TaggedStyle != 0
	}
	line := []rune(f.lines[node.Line-1])
	return node.Column <= len(line) && line[node.Column-1] == '!'
}

// eachItem visits the items of a list. Any other value is a list of one.
func (f *yamlFile) eachItem(node *yaml.Node, visit func(*yaml.Node) error) error {
	if node.Kind != yaml.SequenceNode || f.hasTag(node) {
		return visit(node)
	}
	for _, item := range node.Content {
		if err := visit(resolve(item)); err != nil {
			return err
		}
	}
	return nil
}

// eachPair visits the keys of a mapping in order, and then those that it merges in with "<<". what names the mapping.
func (f *yamlFile) eachPair(node *yaml.Node, what string, visit func(key, value *yaml.Node) error) error {
	// owners has the mapping that each key was first found in.
	owners := map[string]*yaml.Node{}
	isVisited := map[*yaml.Node]bool{}
	for waiting := []*yaml.Node{node}; len(waiting) > 0; waiting = waiting[1:] {
		mapping := waiting[0]
		if mapping.Kind != yaml.MappingNode {
			return f.errorAt(mapping, "%s is written as KEY: VALUE, with a space after the colon", what)
		}
		if isVisited[mapping] {
			continue
		}
		isVisited[mapping] = true
		for i := 0; i < len(mapping.Content); i += 2 {
			key := mapping.Content[i]
			value := resolve(mapping.Content[i+1])
			var err error
			switch {
			case key.Tag == "!!merge":
				err = f.eachItem(value, func(merged *yaml.Node) error {
					waiting = append(waiting, merged)
					return nil
				})
			case owners[key.Value] == mapping:
				err = f.errorAt(key, "%s has the key %.80q twice; give it a list, or put each step after a dash under steps", what, key.Value)
			case owners[key.Value] == nil:
				owners[key.Value] = mapping
				err = visit(key, value)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
