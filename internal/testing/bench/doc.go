// Package bench holds the benchmarks of the library, apart from the packages that must not import its peers.
package bench
