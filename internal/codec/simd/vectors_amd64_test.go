//go:build !purego

package simd

// eachVersion calls run once with each implementation that this processor can use.
func eachVersion(run func(name string)) {
	if useAVX2 {
		run("avx2")
		useAVX2 = false
		defer func() { useAVX2 = true }()
	}
	run("portable")
}
