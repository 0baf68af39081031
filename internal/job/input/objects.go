package input

import (
	"context"
	"errors"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/rootio"
)

// Object is a histogram, parameter or text of one file.
type Object struct {
	// Key is its index among the file's keys.
	Key          int
	Path         []string
	Class, Title string
	// Bytes is about what its value takes in memory.
	Bytes int64
	// Value is nil until it has been read, and if it cannot be converted.
	Value *events.Object
}

func (f *File) object(index int) *Object {
	k := &f.Keys[index]
	return &Object{Key: index, Path: k.Path, Class: k.Class, Title: k.Title, Bytes: k.bytes}
}

// ReadObjects reads the values of some objects, and returns what it cannot convert of them.
func (f *File) ReadObjects(ctx context.Context, objects []*Object, threads int) ([]SkippedKey, error) {
	skipped := make([][]SkippedKey, len(objects))
	err := parallel.Each(threads, len(objects), func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		k := &f.Keys[objects[i].Key]
		value, attached, err := k.readObject()
		if cause, ok := errors.AsType[*rootio.UnsupportedError](err); ok {
			skipped[i] = []SkippedKey{{JoinPath(k.Path), k.Class, cause.Reason}}
			return nil
		}
		objects[i].Value = value
		skipped[i] = skipAttachments(attached)
		return f.About(err)
	})
	return slices.Concat(skipped...), err
}

func skipAttachments(attached []*rootio.Key) []SkippedKey {
	return job.Map(attached, func(a *rootio.Key) SkippedKey { return SkippedKey{a.String(), a.Class, a.Unreadable} })
}
