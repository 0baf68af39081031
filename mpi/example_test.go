package mpi_test

import (
	"context"
	"fmt"
	"log"

	"example.org/root2h5/mpi"
)

// Each of three ranks learns where its jets belong in one dataset.
func Example() {
	jetsOfRank := []int64{12, 12, 13}

	err := mpi.Run(context.Background(), 3, func(c mpi.Comm) error {
		ctx := c.Context()
		jets := jetsOfRank[c.Rank()]
		before, total, err := c.Scan(ctx, []int64{jets})
		if err != nil {
			return err
		}
		reports, err := c.Gather(ctx, fmt.Appendf(nil, "%d jets from %d, of %d", jets, before[0], total[0]))
		for rank, report := range reports {
			fmt.Printf("rank %d: %s\n", rank, report)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// rank 0: 12 jets from 0, of 37
	// rank 1: 12 jets from 12, of 37
	// rank 2: 13 jets from 24, of 37
}

// The same program runs alone, under mpirun and under srun.
func ExampleJoin() {
	ctx := context.Background()
	c, err := mpi.Join(ctx, "out.h5", mpi.Options{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = fmt.Println("rank", c.Rank(), "of", c.Size())
	c.Abort(err)
	if err := c.Close(ctx); err != nil {
		log.Fatal(err)
	}
	// Output: rank 0 of 1
}
