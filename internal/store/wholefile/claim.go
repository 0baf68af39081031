package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Intent says what a job means to do if its output exists.
type Intent int

const (
	// Keep leaves it as it is. The job may read it.
	Keep Intent = iota
	// Replace puts a new file in its place.
	Replace
	// Extend lets it grow in place, or be replaced by a longer copy of itself.
	Extend
)

// Claim is the sole right to write one output, from before anything is read of it until Release.
//
// It consists of locks on the output, if that exists, and on its partial file. The partial file has a name that others
// can know: the ranks of the job, and the run that resumes it. Both stay locked while one takes the other's place.
//
// The lock on the output is libhdf5's, and HDF5_USE_FILE_LOCKING=FALSE turns it off. The lock on the partial file keeps
// other jobs out in any case, so even an append in place holds an empty partial file.
type Claim struct {
	// Existing is the output, or nil if there is none. It is open for writing if the intent is Extend.
	Existing *File
	name     string
	intent   Intent
	remedy   string
	partial  *File
	// marker is the file that stands in for the locks, on a file system that has none.
	marker string
}

// Target returns the file that a job writes. To extend a symbolic link is to extend the file that it leads to.
func Target(name string, intent Intent) string {
	if info, err := os.Lstat(name); err != nil || intent != Extend || info.Mode()&fs.ModeSymlink == 0 {
		return name
	}
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return name // the error shows when it is opened
	}
	return target
}

// PartialName returns what a claimed output is called until it is finished.
func PartialName(target string) string { return target + ".root2h5-partial" }

// NewClaim claims an output, or fails with [ErrInUse]. The remedy is as for [Create].
func NewClaim(name string, intent Intent, remedy string) (*Claim, error) {
	for {
		c := &Claim{name: Target(name, intent), intent: intent, remedy: remedy}
		err := c.lockAll()
		if err == nil {
			return c, nil
		}
		c.Release(true)
		if !errors.Is(err, errMoved) {
			return nil, err
		}
	}
}

// errMoved says that another job committed or gave up between the opening of a file and its locking.
var errMoved = fmt.Errorf("%w just now", ErrInUse)

func (c *Claim) lockAll() error {
	Refresh(c.name)
	Refresh(PartialName(c.name))
	if err := c.lockExisting(); err != nil {
		return err
	}
	if c.Existing != nil {
		c.dropSecondName()
		return c.lockPartialBesideExisting()
	}
	if err := c.lockPartial(); err != nil {
		return err
	}
	// An output that has appeared meanwhile has to be locked too.
	Refresh(c.name)
	if appeared, err := c.openExisting(); err == nil && appeared != nil {
		appeared.Close()
		return errMoved
	}
	return nil
}

func (c *Claim) lockPartialBesideExisting() error {
	if _, err := os.Lstat(PartialName(c.name)); err != nil && c.intent == Keep {
		return nil // nothing will be written
	}
	err := c.lockPartial()
	if errors.Is(err, fs.ErrPermission) && c.intent == Extend {
		// An append in place needs no partial file. In a read-only directory only the output's own lock can guard it.
		return c.lock(c.Existing.Temporary, exclusive)
	}
	if err == nil && !stillNamed(c.Existing.Temporary) {
		return errMoved
	}
	return err
}

// openExisting returns nil if there is no output, or none that a job which will not extend it could lock.
func (c *Claim) openExisting() (*os.File, error) {
	if info, err := os.Stat(c.name); err == nil && !info.Mode().IsRegular() {
		return nil, errIrregular(c.name)
	}
	mode := os.O_RDONLY
	if c.intent == Extend {
		mode = os.O_RDWR
	}
	f, err := os.OpenFile(c.name, mode, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) && c.intent != Extend {
		return nil, nil
	}
	if err != nil {
		return nil, About(c.name, err)
	}
	return f, nil
}

func (c *Claim) lockExisting() error {
	f, err := c.openExisting()
	if f == nil {
		return err
	}
	c.Existing = &File{Temporary: f, name: c.name}
	switch {
	case !locksHDF5Files():
		return nil
	case c.intent == Extend:
		return c.lock(f, exclusive)
	}
	return c.lock(f, shared) // readers keep the old file when it is replaced, and need not be disturbed
}

func (c *Claim) lockPartial() error {
	path := PartialName(c.name)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is in the way", path)
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return About(c.name, err)
	}
	if err := c.lock(f, exclusive); err != nil {
		f.Close()
		return err
	}
	replace := c.intent == Replace || c.intent == Extend && c.Existing != nil
	c.partial = &File{Temporary: f, name: c.name, replace: replace, exists: Exists(c.name, c.remedy)}
	return nil
}

func (c *Claim) lock(f *os.File, kind lockKind) error {
	switch err := lock(f, kind); {
	case errors.Is(err, ErrInUse):
		return errInUse(c.name)
	case errors.Is(err, errNoLocks):
		if err := c.createMarker(); err != nil {
			return err
		}
	}
	if !stillNamed(f) {
		return errMoved
	}
	return nil
}

// createMarker keeps other jobs out without a lock. Unlike a lock, the marker outlives a job that is killed.
func (c *Claim) createMarker() error {
	if c.marker != "" {
		return nil
	}
	marker := c.name + ".root2h5-lock"
	f, err := os.OpenFile(marker, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w, unless that was killed; in that case remove %s", errInUse(c.name), marker)
	}
	if err != nil {
		return About(c.name, err)
	}
	c.marker = marker
	return f.Close()
}

// dropSecondName removes the partial name if a kill in the middle of Commit has left it on the finished file.
func (c *Claim) dropSecondName() {
	partial, _ := os.Lstat(PartialName(c.name))
	finished, _ := c.Existing.Temporary.Stat()
	if os.SameFile(partial, finished) {
		os.Remove(PartialName(c.name))
	}
}

// Partial returns the partial file, with whatever an earlier run has left in it.
func (c *Claim) Partial() (*File, error) {
	if c.partial == nil {
		if err := c.lockPartial(); err != nil {
			return nil, err
		}
	}
	return c.partial, nil
}

// PrepareCopy gives the partial file the owner and permissions of the existing output. It reports false if a copy cannot
// take the output's place unnoticed: the output has hard links, or an owner that this user cannot give a file.
func (c *Claim) PrepareCopy() (bool, error) {
	info, err := c.Existing.Temporary.Stat()
	if err != nil {
		return false, About(c.name, err)
	}
	if hasHardLinks(info) {
		return false, nil
	}
	partial, err := c.Partial()
	if err != nil {
		return false, err
	}
	f := partial.Temporary
	return copyOwner(f, info) == nil && f.Chmod(info.Mode()) == nil && copyExtendedAttributes(f, c.Existing.Temporary) == nil, nil
}

// Commit gives the partial file the output's name.
func (c *Claim) Commit() error {
	if !canRenameOpenFiles && c.Existing != nil {
		c.Existing.Close()
	}
	return c.partial.Commit()
}

// Release ends the claim. It removes a partial file that was not committed, unless that is to be kept and is not empty.
func (c *Claim) Release(keepPartial bool) {
	if c.partial != nil {
		if size, _ := c.partial.Size(); keepPartial && size > 0 {
			c.partial.Close()
		} else {
			c.partial.Discard()
		}
	}
	if c.Existing != nil {
		c.Existing.Close()
	}
	if c.marker != "" {
		os.Remove(c.marker)
	}
}
