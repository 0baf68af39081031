//go:build !amd64 || purego

package lzma

func eachVersion(run func(name string)) { run("portable") }
