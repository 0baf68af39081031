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

// Object is something beside the trees of one file, such as a histogram.
type Object struct {
	Path         []string
	Class, Title string
	// Bytes is about what its value takes in memory.
	Bytes int64
	// Value is nil until it has been read, and if it cannot be converted.
	Value *events.Object
	// IsAttached says that it is found only by opening its tree.
	IsAttached bool

	// key is set only where the file was opened.
	key *Key
}

func (k *Key) object() *Object {
	return &Object{Path: k.Path, Class: k.Class, Title: k.Title, Bytes: k.bytes, IsAttached: k.isAttached, key: k}
}

// ReadObjects reads the values of some objects, and returns what it cannot convert of them.
func (f *File) ReadObjects(ctx context.Context, objects []*Object, threads int) ([]SkippedKey, error) {
	skipped := make([][]SkippedKey, len(objects))
	err := parallel.Each(threads, len(objects), func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		k := objects[i].key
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
