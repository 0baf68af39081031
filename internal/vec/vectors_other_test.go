//go:build !amd64 || purego

package vec

func eachVersion(run func(name string)) { run("portable") }
