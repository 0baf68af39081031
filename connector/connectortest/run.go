package connectortest

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
)

// failure is the panic with which a check stops.
type failure struct{ error }

// run is what a check reports to. It is testify's require.TestingT.
type run struct{ message error }

func (r *run) Errorf(format string, args ...any) { r.message = fmt.Errorf(format, args...) }
func (r *run) FailNow()                          { panic(failure{r.message}) }

// attempt returns why a check stopped, if it did. A connector's panic is a reason.
func attempt(name string, check func(*run)) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = fmt.Errorf("%s: %w", name, cause.error)
		default:
			err = fmt.Errorf("%s: panic: %v\n%s", name, cause, debug.Stack())
		}
	}()
	check(new(run))
	return nil
}

// concurrently runs n parts of a check at once.
func concurrently(n int, part func(t *run, i int)) {
	errs := make([]error, n)
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() { errs[i] = attempt(fmt.Sprint("goroutine ", i), func(t *run) { part(t, i) }) })
	}
	running.Wait()
	if err := errors.Join(errs...); err != nil {
		panic(failure{err})
	}
}
