//go:build !amd64 || purego

package simd

func eachVersion(run func(name string)) { run("portable") }
