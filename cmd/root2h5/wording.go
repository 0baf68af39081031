package main

import (
	"regexp"
	"strings"
)

// flagNames has the flag for each option whose name is not just that of its flag, capitalized.
var flagNames = map[string]string{
	"Trees": "tree", "Compounds": "compound", "Compression": "compress", "SkipBadFiles": "skip-bad-files",
	"StreamersFrom": "streamers-from",
}

// withFlags rewrites a message of the library, which names an option by its field, to name the flag.
func withFlags(message string) string {
	return regexp.MustCompile(`\bOptions\.[A-Z]\w+`).ReplaceAllStringFunc(message, func(option string) string {
		field := strings.TrimPrefix(option, "Options.")
		if flag, ok := flagNames[field]; ok {
			return "--" + flag
		}
		return "--" + strings.ToLower(field)
	})
}
