package wholefile

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A temporary is called .root2h5-HOST-OUTPUT-RANDOM.part, with digests of the names of its host and its output.
// Its job keeps it locked, so one that is not locked was left by a job that was killed.
const (
	temporaryPrefix = ".root2h5-"
	temporarySuffix = ".part"
)

// temporaryTags returns the HOST and OUTPUT of an output's temporaries.
func temporaryTags(name string) (host, output string) {
	digest := func(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }
	hostname, _ := os.Hostname() // hosts without a name share one tag
	return digest(hostname), digest(filepath.Base(name))
}

func temporaryName(name string) string {
	host, output := temporaryTags(name)
	return filepath.Join(filepath.Dir(name), temporaryPrefix+host+"-"+output+"-"+rand.Text()+temporarySuffix)
}

// createTemporary has create make a file or directory beside an output, and locks it.
func createTemporary(name string, create func(path string) (*os.File, error)) (*os.File, error) {
	removeAbandoned(name)
	for {
		f, err := create(temporaryName(name))
		if err != nil {
			return nil, err
		}
		if !errors.Is(lock(f, exclusive), ErrInUse) && stillNamed(f) {
			return f, nil
		}
		f.Close() // another job took it for abandoned, in the instant before it was locked
	}
}

// removeAbandoned removes the temporaries that killed jobs have left beside an output. It leaves those that other hosts
// made for other outputs, since some cluster file systems do not show one host the locks of another.
func removeAbandoned(name string) {
	host, output := temporaryTags(name)
	entries, _ := os.ReadDir(filepath.Dir(name)) // what cannot be listed cannot be tidied
	for _, entry := range entries {
		tags, isTemporary := strings.CutPrefix(entry.Name(), temporaryPrefix)
		if !isTemporary || !strings.HasSuffix(tags, temporarySuffix) || !entry.IsDir() && !entry.Type().IsRegular() {
			continue
		}
		if strings.HasPrefix(tags, host+"-") || strings.Contains(tags, "-"+output+"-") {
			removeUnlessLocked(filepath.Join(filepath.Dir(name), entry.Name()))
		}
	}
}

func removeUnlessLocked(path string) {
	f, err := os.Open(path)
	if err != nil {
		return
	}
	defer f.Close()
	if lock(f, shared) != nil {
		return
	}
	if !canRenameOpenFiles {
		f.Close()
	}
	os.RemoveAll(path)
}
