package input

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/zeebo/xxh3"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/store/output"
	"example.org/root2h5/internal/store/wholefile"
)

// Identity tells a file's content from any other, under any name.
type Identity struct {
	// UUID is empty if the file has none.
	UUID string `json:"uuid,omitempty"`
	Size int64  `json:"size,omitempty"`
	// Digest covers all of a file that has no UUID. Of any other it covers the keys and their objects, which ROOT writes
	// anew whenever it changes the file. It leaves out the baskets, of which a job may need few.
	// A record of the first release has none.
	Digest string `json:"digest,omitempty"`
}

// IsConclusive reports whether two files with this identity are certain to be equal.
func (id Identity) IsConclusive() bool { return id.UUID == "" && id.Digest != "" }

// Matches reports whether a recorded identity may be that of a file.
func (id Identity) Matches(file Identity) bool {
	if id.Digest == "" {
		file.Digest = ""
	}
	return id == file
}

// RecordName is the name under which a conversion holds its record.
const RecordName = output.RecordName

// Identity reads as much of the file as tells it from others.
func (f *File) Identity() (Identity, error) {
	id := Identity{Size: f.Size}
	if f.root != nil && strings.Trim(f.root.UUID, "0-") != "" { // some writers leave it 0
		id.UUID = f.root.UUID
	}
	hash := xxh3.New()
	if err := f.digest(hash, id.UUID != ""); err != nil {
		return id, wholefile.About(f.Name, err)
	}
	id.Digest = fmt.Sprintf("%x", hash.Sum128().Bytes())
	return id, nil
}

func (f *File) digest(hash io.Writer, hasUUID bool) error {
	if f.Conversion != nil {
		// A record has the identities of the inputs and all the options, which decide the content.
		if record, err := f.Conversion.Meta(RecordName); err == nil {
			_, err := hash.Write(record)
			return err
		}
	}
	if f.directory != "" {
		return copyFiles(hash, os.DirFS(f.directory))
	}
	extents := []remote.Extent{{Size: f.Size}}
	if hasUUID {
		extents = f.keyExtents()
	}
	if f.remote != nil {
		f.remote.Prefetch(job.Map(extents, func(e remote.Extent) remote.Extent { return remote.Extent{At: f.start + e.At, Size: e.Size} }))
	}
	buffer := make([]byte, max(1, min(f.Size, 64<<10)))
	for _, e := range extents {
		if _, err := io.CopyBuffer(hash, io.NewSectionReader(f, e.At, e.Size), buffer); err != nil {
			return err
		}
	}
	return nil
}

// keyExtents returns where the keys are stored. In a damaged file they can overlap, and it returns the whole file.
func (f *File) keyExtents() (extents []remote.Extent) {
	var total int64
	for _, k := range f.root.Keys {
		at, size := k.Extent()
		total += size
		if at < 0 || size < 0 || total > f.Size {
			return []remote.Extent{{Size: f.Size}}
		}
		extents = append(extents, remote.Extent{At: at, Size: size})
	}
	return extents
}

func copyFiles(to io.Writer, directory fs.FS) error {
	return fs.WalkDir(directory, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		f, err := directory.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		_, err = io.Copy(to, f)
		return err
	})
}
