package rootio

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/rootfile"
	"example.org/root2h5/internal/root/wire"
)

// Errors that Open returns, wrapped.
var (
	ErrNotROOT = errors.New("not a ROOT file")
	// ErrIncomplete means that the file was cut off, or that its writer never closed it. See [Options.Recover].
	ErrIncomplete = errors.New("the file is incomplete")
)

// Options say how to open a file.
type Options struct {
	// Recover opens an incomplete file, with the entries that are stored whole.
	Recover bool
	// Unsettled makes [File.Tree] read no entries. Readers may then return events.ErrStaleSchema, so this is for
	// jobs that can start over, and that do not want to pay for the products which they leave out.
	Unsettled bool
	// Lent are other files' class descriptions. One is used only for a class that this file does not describe at all,
	// and only where its version and checksum agree with those that the file gives.
	Lent []*Streamers
	// OpenSibling opens a file in the same directory as this one, for a branch whose baskets lie there. The name has no
	// directory part. Calls do not overlap, and none follows a success for the same name. The caller closes the readers
	// once it is done with the File. If OpenSibling is nil, or its error matches fs.ErrNotExist, the tree lacks the
	// branch and lists it among its [Attachments].
	OpenSibling func(name string) (r io.ReaderAt, size int64, err error)
	// FirstRevision gives the products and types of root2h5's first release, which kept more values opaque.
	// It is for verifying and appending to the outputs of that release. Lent is then ignored.
	FirstRevision bool
}

// File is an open ROOT file. It is safe for concurrent use.
type File struct {
	// UUID is the identifier that ROOT gave the file, or empty if it is too old to have one.
	UUID string
	// Version is that of the ROOT that wrote the file: 62004 is 6.20/04.
	Version int
	// Recovered says that the file is incomplete and was opened all the same.
	Recovered bool
	// Keys are the highest cycles of all objects in all directories, in the order that they were first written.
	// [File.Contents] has more.
	Keys []*Key

	options   Options
	bytes     rootfile.File
	streamers *Key // nil if the file has none
	// descriptions reads the streamer infos when they are first needed.
	descriptions func() (*descriptions, error)
	// strayBaskets are the baskets that a recovery found, by the name of their tree, in file order.
	strayBaskets   map[string][]strayBasket
	siblings       *siblings
	lastCollection *lastCollection
}

// header is the start of a file.
type header struct {
	begin, end   int64
	topDirectory int64
	streamers    int64
}

// Open reads the directories of the ROOT file in r. The name is for error messages.
func Open(r io.ReaderAt, size int64, name string, options Options) (*File, error) {
	f := &File{options: options, bytes: rootfile.File{Reader: r, Size: size, Name: name}}
	f.siblings = &siblings{byName: map[string]*File{}}
	f.lastCollection = new(lastCollection)
	f.descriptions = sync.OnceValues(f.readDescriptions)
	h, err := f.readHeader()
	if err == nil {
		err = f.readKeys(h)
		if err != nil && !errors.Is(err, ErrIncomplete) {
			return nil, f.bytes.Wrap(f.explainAge(err))
		}
	}
	if errors.Is(err, ErrIncomplete) && options.Recover && h.begin > 0 {
		err = f.recover(h)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, f.explainAge(err))
	}
	return f, nil
}

// oldestVersion is the first ROOT whose files describe their trees.
const oldestVersion = 30100

// explainAge explains a failure to read a file from before oldestVersion, which would otherwise look like damage.
// Such a file is not refused outright, since a later ROOT may have added to it.
func (f *File) explainAge(err error) error {
	isOld := 0 < f.Version && f.Version < oldestVersion
	if !isOld || errors.Is(err, ErrIncomplete) || errors.Is(err, ErrNotROOT) {
		return err
	}
	return &ageError{version: f.Version, cause: err}
}

type ageError struct {
	version int
	cause   error
}

func (e *ageError) Error() string {
	return fmt.Sprintf("ROOT %d.%02d/%02d wrote the file, and versions before 3.01 are too old to be read (%v)",
		e.version/10000, e.version/100%100, e.version%100, e.cause)
}

func (e *ageError) Unwrap() []error { return []error{errors.ErrUnsupported, e.cause} }

func (f *File) readHeader() (header, error) {
	const magic, headerSize, wideVersion, firstWithUUID = "root", 75, 1000000, 30300
	if f.bytes.Size == 0 {
		return header{}, fmt.Errorf("%w: it is empty", ErrNotROOT)
	}
	buf, err := f.readUpTo(0, headerSize)
	if err != nil {
		return header{}, err
	}
	c := wire.NewCursor(buf)
	if string(c.Take(len(magic))) != magic {
		return header{}, ErrNotROOT
	}
	version := c.I32()
	wide := version >= wideVersion
	h := header{begin: c.Offset(false), end: c.Offset(wide)}
	c.Offset(wide) // the list of free space: where,
	c.Take(8)      // its size and its length
	h.topDirectory = h.begin + c.Offset(false)
	c.Take(5) // pointer size and compression
	h.streamers = c.Offset(wide)
	c.Take(6) // their size, and the version of the UUID
	uuid := c.Take(16)
	// Some writers subtract the mark of a wide file from a version that does not have it.
	f.Version = (version + wideVersion) % wideVersion
	switch {
	case c.Err() != nil:
		return header{}, fmt.Errorf("it is cut off after %d bytes, inside its header", f.bytes.Size)
	case f.Version < 10000 || h.begin > 1<<16:
		return header{}, ErrNotROOT
	case f.Version >= firstWithUUID:
		f.UUID = fmt.Sprintf("%x-%x-%x-%x-%x", uuid[:4], uuid[4:6], uuid[6:8], uuid[8:10], uuid[10:])
	}
	return h, nil
}

// readUpTo returns n bytes, or as many as the file has.
func (f *File) readUpTo(at int64, n int) ([]byte, error) {
	buf := make([]byte, max(0, min(int64(n), f.bytes.Size-at)))
	return buf, f.bytes.Read(buf, at)
}

// decode reads the object of a key.
func (f *File) decode(key *Key) (wire.Value, error) {
	if key.collection != nil {
		return f.decodeItem(key)
	}
	catalog, err := f.catalog()
	if err != nil {
		return wire.Value{}, err
	}
	record, err := f.record(key)
	if err != nil {
		return wire.Value{}, err
	}
	defer pool.Bytes.Put(record)
	return f.plans().Decode(catalog, key.Class, record, key.keyLen)
}
