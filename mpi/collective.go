package mpi

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

func (c *comm) Broadcast(ctx context.Context, data []byte) ([]byte, error) {
	err := c.call(ctx, func() (err error) {
		data, err = c.sendDown(kindBroadcast, data)
		return err
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

// sendDown hands rank 0's data from parents to children.
func (c *comm) sendDown(k kind, data []byte) (_ []byte, err error) {
	if c.rank != 0 {
		data, err = c.receive(c.tree.parent, k)
		if err != nil {
			return nil, err
		}
	}
	return data, c.sendToChildren(k, data)
}

func (c *comm) sendToChildren(k kind, data []byte) error {
	for _, child := range c.tree.children {
		if err := c.send(child.root, k, data); err != nil {
			return err
		}
	}
	return nil
}

func (c *comm) Gather(ctx context.Context, data []byte) (parts [][]byte, err error) {
	err = c.call(ctx, func() error {
		parts, err = c.sendUp(kindGather, data)
		return err
	})
	return parts, err
}

// sendUp hands the data of each subtree to its parent.
func (c *comm) sendUp(k kind, data []byte) ([][]byte, error) {
	parts := [][]byte{data}
	for _, child := range c.tree.children {
		packed, err := c.receive(child.root, k)
		if err != nil {
			return nil, err
		}
		more, err := unpackParts(packed, child.end-child.root)
		if err != nil {
			return nil, err
		}
		parts = append(parts, more...)
	}
	if c.rank == 0 {
		return parts, nil
	}
	return nil, c.send(c.tree.parent, k, packParts(parts))
}

func (c *comm) Scan(ctx context.Context, counts []int64) (before, total []int64, err error) {
	err = c.call(ctx, func() error {
		before, total, err = c.scan(counts)
		return err
	})
	return before, total, err
}

// scan sends the sum of each subtree up to its parent. Each subtree then gets back the sum of all ranks before it, and the total.
func (c *comm) scan(counts []int64) (before, total []int64, err error) {
	n := len(counts)
	sum := slices.Clone(counts)
	offsets := make([][]int64, len(c.tree.children)) // of each child within this subtree
	for i, child := range c.tree.children {
		below, err := c.receiveCounts(child.root, n)
		if err != nil {
			return nil, nil, err
		}
		offsets[i] = sum
		sum = addTo(below, sum)
	}
	before = make([]int64, n)
	total = sum
	if c.rank != 0 {
		if err := c.send(c.tree.parent, kindScan, appendCounts(nil, sum)); err != nil {
			return nil, nil, err
		}
		both, err := c.receiveCounts(c.tree.parent, 2*n)
		if err != nil {
			return nil, nil, err
		}
		before = both[:n:n]
		total = both[n:]
	}
	var packed []byte
	for i, child := range c.tree.children {
		packed = appendCounts(appendCounts(packed[:0], addTo(offsets[i], before)), total)
		if err := c.send(child.root, kindScan, packed); err != nil {
			return nil, nil, err
		}
	}
	return before, total, nil
}

func (c *comm) receiveCounts(from, n int) ([]int64, error) {
	packed, err := c.receive(from, kindScan)
	if err != nil {
		return nil, err
	}
	counts, err := unpackCounts(packed)
	if err == nil && len(counts) != n {
		err = fmt.Errorf("called Scan with %d counts where rank %d gave %d", n, from, len(counts))
	}
	return counts, err
}

func addTo(sum, terms []int64) []int64 {
	for i, term := range terms {
		sum[i] += term
	}
	return sum
}

func (c *comm) Close(ctx context.Context) error {
	err := c.call(ctx, c.barrier)
	c.end(errClosed)
	c.awaitExit()
	if _, failed := errors.AsType[*RankError](err); !failed {
		return nil
	}
	return err
}

// barrier returns when every rank has called barrier.
func (c *comm) barrier() error {
	// Without this first message, a child that waits in another collective would wait for ever.
	if err := c.sendToChildren(kindClose, nil); err != nil {
		return err
	}
	if _, err := c.sendUp(kindClose, nil); err != nil {
		return err
	}
	if c.rank != 0 {
		if _, err := c.receive(c.tree.parent, kindClose); err != nil {
			return err
		}
	}
	_, err := c.sendDown(kindClose, nil)
	return err
}
