//go:build !purego

package lzma

// eachVersion calls run once with each implementation that this processor can use.
func eachVersion(run func(name string)) {
	if useAssembly {
		run("assembly")
		useAssembly = false
		defer func() { useAssembly = true }()
	}
	run("portable")
}
