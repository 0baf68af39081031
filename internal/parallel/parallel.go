// Package parallel runs many short tasks on a few goroutines. A goroutine for each would grow its stack anew,
// which for a wide tree with few entries is a tenth of the work.
package parallel

import (
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each calls do with every index under n, on the given number of goroutines, or on one if that is less than 1.
// It returns the first error, after which no call begins.
func Each(threads, n int, do func(i int) error) error {
	var next atomic.Int64
	var workers errgroup.Group
	for range min(max(1, threads), n) {
		workers.Go(func() error {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				if err := do(int(i)); err != nil {
					next.Store(int64(n))
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}
