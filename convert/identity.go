package convert

import (
	"fmt"
	"io"
	"strings"

	"github.com/zeebo/xxh3"

	"example.org/root2h5/internal/remote"
)

// identity tells a file's content from any other, under any name.
type identity struct {
	// UUID is empty if the file has none.
	UUID string `json:"uuid,omitempty"`
	Size int64  `json:"size,omitempty"`
	// Digest covers all of a file that has no UUID. Of any other it covers the keys and their objects, which ROOT writes
	// anew whenever it changes the file, and not the baskets, of which a job may need few.
	// A record of the first revision has none.
	Digest string `json:"digest,omitempty"`
}

// coversAllBytes reports whether two files with this identity are certain to be equal.
func (id identity) coversAllBytes() bool { return id.UUID == "" && id.Digest != "" }

// admits reports whether a recorded identity may be that of a file.
func (id identity) admits(file identity) bool {
	if id.Digest == "" {
		file.Digest = ""
	}
	return id == file
}

func (in *input) identity() (identity, error) {
	id := identity{Size: in.size}
	extents := []remote.Extent{{Size: in.size}}
	if strings.Trim(in.root.UUID, "0-") != "" { // some writers leave it 0
		id.UUID = in.root.UUID
		extents = in.keyExtents()
	}
	if in.remote != nil {
		in.remote.Prefetch(extents)
	}
	hash := xxh3.New()
	buffer := make([]byte, max(1, min(in.size, 64<<10)))
	for _, e := range extents {
		if _, err := io.CopyBuffer(hash, io.NewSectionReader(in, e.At, e.Size), buffer); err != nil {
			return id, aboutFile(in.name, err)
		}
	}
	id.Digest = fmt.Sprintf("%x", hash.Sum128().Bytes())
	return id, nil
}

// keyExtents returns where the keys are stored. In a damaged file they can overlap, and it returns the whole file.
func (in *input) keyExtents() (extents []remote.Extent) {
	var total int64
	for _, k := range in.root.Keys {
		at, size := k.Extent()
		total += size
		if at < 0 || size < 0 || total > in.size {
			return []remote.Extent{{Size: in.size}}
		}
		extents = append(extents, remote.Extent{At: at, Size: size})
	}
	return extents
}
