package root2h5

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"

	"example.org/root2h5/internal/store/output"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// startingPoint says where the writing of a file begins. Rank 0 finds it, and tells the others.
type startingPoint struct {
	// Taken says that the path has a file, which is neither to be replaced nor to be appended to.
	Taken bool
	// Appends says that the path has a file, which is to be appended to.
	Appends bool
	// Resumes says that the partial file is continued. Complete and States are as in its progress.
	Resumes, Complete bool
	States            [][]byte
	Layout            layout.Layout
}

// earlierFile is what is known of the file that was at the path, or of the checkpoint that goes on from it.
type earlierFile struct {
	// stamp is empty if the path had no file.
	stamp string
	info  fs.FileInfo
	trees []*schema.Tree
}

// findStart looks at the path and at its partial file, which are locked.
func (f *FileWriter) findStart() (start startingPoint, err error) {
	start.Layout = f.settings.layout
	f.earlier.stamp = wholefile.Stamp(f.path)
	_, err = os.Lstat(f.path)
	switch exists := err == nil; {
	case exists && f.settings.appends:
		start.Appends = true
		if err := f.lookAtExisting(&start); err != nil {
			return start, err
		}
	case exists && !f.settings.overwrite:
		return startingPoint{Taken: true}, nil
	}
	if f.settings.overwrite && !f.settings.resumes {
		return start, nil
	}
	err = f.lookAtPartial(&start)
	return start, err
}

func (f *FileWriter) lookAtExisting(start *startingPoint) error {
	file, size, err := wholefile.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	f.earlier.info, err = file.Stat()
	if err != nil {
		return wholefile.About(f.path, err)
	}
	existing, err := layout.Open(file, size, layout.ReadOptions{})
	if err != nil {
		return wholefile.About(f.path, err)
	}
	if isConversion(existing) {
		return fmt.Errorf("%s is a conversion, and records the input of each event; write the new events to a file of their own, "+
			"and append that with the converter", f.path)
	}
	if err := f.goOnFrom(existing, start); err != nil {
		return wholefile.About(f.path, err)
	}
	return nil
}

func isConversion(file *layout.File) bool {
	_, err := file.Meta(output.RecordName)
	return err == nil
}

// goOnFrom checks that a file can be continued, and notes what it has.
func (f *FileWriter) goOnFrom(file *layout.File, start *startingPoint) error {
	start.Layout = file.Layout
	f.earlier.trees = nil
	for _, tree := range file.Trees() {
		f.earlier.trees = append(f.earlier.trees, tree.Schema())
	}
	return file.CheckContinuable()
}

// lookAtPartial finds the checkpoint to resume. It refuses to start over if that would destroy a checkpoint unasked.
func (f *FileWriter) lookAtPartial(start *startingPoint) error {
	name := f.output.Unfinished()
	refuse := func(reason string) error { return fmt.Errorf("%s %s; removing %s starts over", f.path, reason, name) }
	file, size, err := wholefile.Open(name)
	if err != nil {
		return nil //nolint:nilerr // there is no partial file, or the attempt to write it will say what is wrong
	}
	defer file.Close()
	partial, err := layout.Open(file, size, layout.ReadOptions{})
	if err != nil {
		return nil //nolint:nilerr // its run never reached a checkpoint
	}
	if isConversion(partial) {
		return refuse("was begun by the converter and not finished")
	}
	saved, ok := readProgress(partial)
	switch {
	case !ok:
		return nil
	case saved.Complete && (!f.settings.resumes || saved.Stamp != f.earlier.stamp):
		return nil // with another stamp, the record came along with the copy of a file that is being appended to
	case !f.settings.resumes:
		return refuse("was begun and not finished; the option Resume continues it")
	case saved.Appends && saved.Stamp != f.earlier.stamp:
		return refuse("has changed since the append to it began, so that cannot be resumed")
	case saved.Appends != start.Appends:
		return refuse("was begun with other options, or has appeared since, so it cannot be resumed")
	case len(saved.States) > 1 && len(saved.States) != f.team.Size():
		return refuse(fmt.Sprintf("was begun by %d ranks with states of their own, so %d cannot resume it", len(saved.States), f.team.Size()))
	}
	if err := f.goOnFrom(partial, start); err != nil {
		return refuse(fmt.Sprintf("has a checkpoint that cannot be continued: %v", err))
	}
	start.Resumes = true
	start.Complete = saved.Complete
	start.States = saved.States
	return nil
}

func readProgress(file *layout.File) (p progress, ok bool) {
	data, err := file.Meta(output.CheckpointName)
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	return p, err == nil && (p.Complete || len(p.States) > 0)
}

// checkUnchanged fails if the file that is appended to has been replaced by a program that ignores the lock.
// If the append is to a copy, it also fails if the file has been edited.
func (f *FileWriter) checkUnchanged() error {
	now, _ := os.Stat(f.path) // a file that has gone is not the same
	isCopied := f.settings.resumes
	if !os.SameFile(f.earlier.info, now) || isCopied && wholefile.Stamp(f.path) != f.earlier.stamp {
		return fmt.Errorf("%s was changed by another program during the append", f.path)
	}
	return nil
}
