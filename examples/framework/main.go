// Framework is a small event generator that uses the library as an experiment's framework would.
//
// It simulates runs of events on all cores of all ranks, and writes the trees Events and Runs to one file. After each run it
// takes a checkpoint. Kill it at any time and start it again, with any number of ranks: it goes on from the last
// checkpoint, and the file gets each event once.
//
//	go build ./examples/framework
//	mpirun -n 4 ./framework -o toy.h5 -runs 100
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/root2h5"
	"example.org/root2h5/mpi"
	"example.org/root2h5/schema"
)

// Event is one entry of the tree Events.
type Event struct {
	Run, Number int64
	MET         float32 `units:"GeV"`
	Muons       []Muon
}

// Muon is a reconstructed muon.
type Muon struct {
	Pt  float32 `units:"GeV"`
	Eta float32
}

// Run is one entry of the tree Runs.
type Run struct {
	Run, Events, Muons int64
	Ended              time.Time
}

// simulate fills an event. Its numbers are its only seed, so it is the same whichever rank or goroutine makes it.
func simulate(event *Event, run, number int64) {
	random := rand.New(rand.NewPCG(uint64(run), uint64(number)))
	*event = Event{Run: run, Number: number, MET: float32(30 * random.ExpFloat64()), Muons: event.Muons[:0]}
	for range random.IntN(4) {
		event.Muons = append(event.Muons, Muon{Pt: float32(5 + 20*random.ExpFloat64()), Eta: float32(random.NormFloat64())})
	}
}

// job is one rank's part of the work.
type job struct {
	path               string
	runs, eventsPerRun int64
	comm               mpi.Comm
}

func main() {
	var j job
	flag.StringVar(&j.path, "o", "toy.h5", "the output")
	flag.Int64Var(&j.runs, "runs", 10, "the number of runs")
	flag.Int64Var(&j.eventsPerRun, "events", 1_000_000, "the number of events in each run")
	flag.Parse()
	if err := j.join(); err != nil {
		log.Fatal(err)
	}
}

// join runs the job as one rank of whatever mpirun or srun has started, or else alone.
func (j *job) join() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	j.comm, err = mpi.Join(ctx, j.path, mpi.Options{})
	if err != nil {
		return err
	}
	j.comm.Abort(j.write(ctx)) // does nothing if all went well
	return j.comm.Close(ctx)
}

func (j *job) write(ctx context.Context) error {
	file, err := root2h5.CreateFile(j.path, root2h5.Resume(), root2h5.Ranks(j.comm))
	if errors.Is(err, fs.ErrExist) {
		j.report("%s is there already", j.path)
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Discard() // keeps the last checkpoint

	if err := file.SetAttributes(schema.Attributes{"generator": "toy"}); err != nil {
		return err
	}
	events, err := root2h5.AddTree[Event](file, "Events", root2h5.Attributes(schema.Attributes{"cross_section_pb": 831.8}))
	if err != nil {
		return err
	}
	runs, err := root2h5.AddTree[Run](file, "Runs")
	if err != nil {
		return err
	}
	first, err := firstRun(file)
	if err != nil {
		return err
	}
	for run := first; run < j.runs; run++ {
		if err := j.writeRun(ctx, run, events, runs); err != nil {
			return err
		}
		// All ranks give the same state, so another number of ranks can resume the job.
		if err := file.Checkpoint(strconv.AppendInt(nil, run+1, 10)); err != nil {
			return err
		}
		j.report("run %d is saved", run)
	}
	return file.Close()
}

// firstRun returns the first run that the file lacks.
func firstRun(file *root2h5.FileWriter) (int64, error) {
	state, ok := file.Resumed()
	if !ok {
		return 0, nil
	}
	return strconv.ParseInt(string(state), 10, 64)
}

// writeRun writes this rank's share of a run's events. Rank 0 then writes the totals of all ranks.
func (j *job) writeRun(ctx context.Context, run int64, events *root2h5.Writer[Event], runs *root2h5.Writer[Run]) error {
	threads := int64(runtime.GOMAXPROCS(0))
	rank := int64(j.comm.Rank())
	ranks := int64(j.comm.Size())
	start := j.eventsPerRun * rank / ranks
	end := j.eventsPerRun * (rank + 1) / ranks

	var muons atomic.Int64
	var workers errgroup.Group
	for thread := range threads {
		workers.Go(func() error {
			own := events.NewHandle()
			var event Event
			var found int64
			for number := start + thread; number < end; number += threads {
				simulate(&event, run, number)
				found += int64(len(event.Muons))
				if err := own.Write(&event); err != nil {
					return err
				}
			}
			muons.Add(found)
			return own.Close()
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	_, totals, err := j.comm.Scan(ctx, []int64{end - start, muons.Load()})
	if err != nil || rank > 0 {
		return err
	}
	return runs.Write(&Run{Run: run, Events: totals[0], Muons: totals[1], Ended: time.Now()})
}

func (j *job) report(format string, args ...any) {
	if j.comm.Rank() == 0 {
		fmt.Printf(format+"\n", args...)
	}
}
