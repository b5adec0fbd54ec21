package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcl-lang/mcl/infer"
)

// The checkpoints beside draws.csv are draws.csv.checkpoint, then draws.csv.checkpoint.2 and so on.
const checkpointEnding = ".checkpoint"

// A checkpointFile is locked for as long as it is open, so that no two runs use one.
type checkpointFile struct {
	disk *disk
	path string
	// file is nil until the first write creates it, so that a short run leaves the disk alone.
	file *os.File
}

func (f *checkpointFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.file == nil {
		return 0, io.EOF
	}
	return f.file.ReadAt(p, offset)
}

func (f *checkpointFile) WriteAt(p []byte, offset int64) (int, error) {
	if f.file == nil {
		if err := f.create(); err != nil {
			return 0, cause(err)
		}
	}
	n, err := f.file.WriteAt(p, offset)
	f.disk.afterStep("checkpoint")
	return n, cause(err)
}

// create takes the first name that is free.
func (f *checkpointFile) create() error {
	first := f.path
	for number := 2; ; number++ {
		file, err := os.OpenFile(f.path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			lock(file) // a run that has just opened it finds it empty, and lets it go
			f.file = file
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		f.path = first + "." + strconv.Itoa(number)
	}
}

func (f *checkpointFile) close() {
	if f.file != nil {
		_ = f.file.Close() // a record that is lost here is computed again
	}
}

// An earlierCheckpoint is one that a run has left behind.
type earlierCheckpoint struct {
	checkpointFile
	stamp infer.Stamp
	fault error // why it has no stamp
}

// checkpointsBeside lists the checkpoints of an output, the newest first.
func checkpointsBeside(out string) (paths []string) {
	dir, base := filepath.Split(out)
	entries, _ := os.ReadDir(dir + ".") // a folder that cannot be listed shows none
	written := map[string]time.Time{}
	for _, entry := range entries {
		rest, named := strings.CutPrefix(entry.Name(), base+checkpointEnding)
		_, unnumbered := strconv.ParseUint(strings.TrimPrefix(rest, "."), 10, 31)
		if !named || rest != "" && unnumbered != nil {
			continue
		}
		if info, err := os.Stat(dir + entry.Name()); err == nil && info.Mode().IsRegular() {
			paths = append(paths, dir+entry.Name())
			written[dir+entry.Name()] = info.ModTime()
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return written[b].Compare(written[a]) })
	return paths
}

// openEarlier opens and locks a checkpoint. It returns nil if a run is still using it, or if it holds nothing.
func openEarlier(d *disk, path string) *earlierCheckpoint {
	e := &earlierCheckpoint{checkpointFile: checkpointFile{disk: d, path: path}}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		e.fault = cause(err)
		return e
	}
	e.file = file
	if lock(file) {
		e.stamp, e.fault = infer.ReadStamp(file)
	}
	if e.fault == nil && e.stamp == (infer.Stamp{}) {
		e.close()
		return nil
	}
	return e
}
