// Package bench holds benchmarks against other libraries, apart from the packages that must not import them.
package bench
