package input

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/spelling"
)

// openStorage opens a file, a directory, or a member of a ZIP archive.
func openStorage(ctx context.Context, name string) (*Storage, error) {
	archive, member := job.SplitArchive(name)
	s, err := openWhole(ctx, archive)
	if err != nil || member == "" {
		return s, err
	}
	if err := s.enter(member); err != nil {
		defer s.Close()
		return nil, s.Explain(fmt.Errorf("%s#%s: %w", s.Name, member, err))
	}
	return s, nil
}

// enter narrows the storage of an archive to one member, which is given by name or, as in ROOT, by its position from 0.
func (s *Storage) enter(member string) error {
	if s.directory != "" {
		return errors.New("the archive is a directory")
	}
	archive, err := zip.NewReader(s, s.Size)
	if archive == nil { // with a reader, the error is only about names that would be unsafe to extract
		return err
	}
	names := job.Map(archive.File, func(f *zip.File) string { return f.Name })
	at := slices.Index(names, member)
	if position, err := strconv.Atoi(member); at < 0 && err == nil {
		at = position
	}
	if at < 0 || at >= len(names) {
		hint := ""
		if similar := spelling.Suggest(member, names); len(similar) > 0 {
			hint = "; did you mean " + strings.Join(similar, ", ") + "?"
		}
		return job.Errorf(fs.ErrNotExist, "the archive has no such member%s", hint)
	}
	file := archive.File[at]
	const encrypted = 1
	if file.Method != zip.Store || file.Flags&encrypted != 0 {
		return errors.New("the member is compressed or encrypted, and can be read in place only if it is stored as it is; unzip it")
	}
	start, err := file.DataOffset()
	if err != nil {
		return err
	}
	if start < 0 || start > s.Size || file.CompressedSize64 > uint64(s.Size-start) {
		return errors.New("the archive ends before the member does")
	}
	s.Name += "#" + member
	s.Size = int64(file.CompressedSize64)
	s.start = start
	s.reader = io.NewSectionReader(s.reader, start, s.Size)
	return nil
}

// siblingOf returns the location of a file that lies beside another: in its directory, or in its archive.
func siblingOf(location, name string) string {
	archive, member := job.SplitArchive(location)
	if member != "" {
		return archive + "#" + member[:strings.LastIndexByte(member, '/')+1] + name
	}
	if !remote.IsURL(location) {
		return location[:strings.LastIndexAny(location, "/"+string(filepath.Separator))+1] + name
	}
	path, query, hasQuery := strings.Cut(location, "?")
	path = path[:strings.LastIndexByte(path, '/')+1] + name
	if hasQuery {
		path += "?" + query
	}
	return path
}

// openSibling opens a file that holds baskets of the one at a location. It is closed with the storage.
func (s *Storage) openSibling(ctx context.Context, location, name string) (io.ReaderAt, int64, error) {
	// The name comes from the file, and must not change the meaning of a URL or lead into an archive.
	if strings.Contains(name, "#") || s.IsRemote() && strings.ContainsAny(name, "?%&") {
		return nil, 0, fs.ErrNotExist
	}
	sibling, err := openStorage(ctx, siblingOf(location, name))
	if err != nil {
		return nil, 0, err
	}
	if sibling.directory != "" {
		return nil, 0, fs.ErrNotExist
	}
	s.siblings.Store(sibling, nil)
	return sibling, sibling.Size, nil
}
