package parallel

import (
	"sync"
	"sync/atomic"
)

// InOrder calls produce with every index under n, on the given number of goroutines, and passes the results to consume
// in order, on the caller's goroutine. At most two results for each goroutine exist at once.
// It returns the error with the lowest index, once all calls have ended.
func InOrder[T any](threads, n int, produce func(i int) (T, error), consume func(i int, result T) error) error {
	type outcome struct {
		result T
		err    error
	}
	threads = min(max(1, threads), n)
	slots := make([]chan outcome, min(2*threads, n))
	orders := make(chan int, len(slots))
	for i := range slots {
		slots[i] = make(chan outcome, 1)
		orders <- i
	}
	var stopped atomic.Bool
	var workers sync.WaitGroup
	for range threads {
		workers.Go(func() {
			for i := range orders {
				if stopped.Load() {
					return
				}
				result, err := produce(i)
				slots[i%len(slots)] <- outcome{result, err}
			}
		})
	}
	defer workers.Wait()
	defer close(orders)
	defer stopped.Store(true)
	for i := range n {
		done := <-slots[i%len(slots)]
		if done.err != nil {
			return done.err
		}
		if err := consume(i, done.result); err != nil {
			return err
		}
		if next := i + len(slots); next < n {
			orders <- next
		}
	}
	return nil
}
