package cli

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"

	"github.com/mcl-lang/mcl/internal/fault"
)

// A disk makes all the changes that the command makes to regular files. It knows which files are
// temporary, so that a process that must end at once can remove them.
type disk struct {
	// afterStep is called after each change. Tests stop the process there.
	afterStep func(step string)

	mutex       sync.Mutex
	temporaries map[string]bool
}

func newDisk() *disk { return &disk{afterStep: func(string) {}, temporaries: map[string]bool{}} }

// createTemporary makes a file beside path. Unlike [os.CreateTemp], it gives it the permissions
// of the file that is there, or else the usual ones.
func (d *disk) createTemporary(path string) (*os.File, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	mode := fs.FileMode(0o666)
	earlier, statErr := os.Stat(path)
	if statErr == nil {
		mode = earlier.Mode().Perm()
	}
	dir, _ := filepath.Split(path)
	file, err := os.OpenFile(fmt.Sprintf("%s.mcl-%x.tmp", dir, rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	d.temporaries[file.Name()] = true
	if statErr == nil {
		_ = file.Chmod(mode) // undoes the umask, where the file system has permissions
	}
	return file, nil
}

// try makes sure that a file can be made beside path.
func (d *disk) try(path string) error {
	file, err := d.createTemporary(path)
	if err != nil {
		return err
	}
	defer d.discard(file.Name())
	return file.Close()
}

// A replacement is a temporary file that is whole and on the disk, and the path that it is meant for.
type replacement struct{ temporary, path string }

// prepare writes the replacement of the file at path.
func (d *disk) prepare(path string, content func(io.Writer) error) (replacement, error) {
	file, err := d.createTemporary(path)
	if err != nil {
		return replacement{}, err
	}
	d.afterStep("create")
	err = writeAndFlush(file, content)
	d.afterStep("write")
	if err == nil {
		err = file.Sync() // or a power cut could leave the new name on an empty file
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		d.discard(file.Name())
		return replacement{}, err
	}
	d.afterStep("sync")
	return replacement{file.Name(), path}, nil
}

// writeAndFlush has the disk take a long file while the rest is still being made, since both take about as long.
func writeAndFlush(file *os.File, content func(io.Writer) error) error {
	w := &flushingWriter{file: file, due: make(chan struct{}, 1)}
	var errs [2]error
	fault.Parallel(len(errs), func(side int) {
		if side == 0 {
			defer close(w.due)
			errs[0] = content(w)
			return
		}
		for range w.due {
			errs[1] = cmp.Or(errs[1], file.Sync()) // which reports a failure only once
		}
	})
	return cmp.Or(errs[0], errs[1])
}

// A flushingWriter says when a file has gained enough for a flush.
type flushingWriter struct {
	file      *os.File
	due       chan struct{}
	unflushed int
}

func (w *flushingWriter) Write(data []byte) (int, error) {
	const worthFlushing = 1 << 20
	n, err := w.file.Write(data)
	w.unflushed += n
	if w.unflushed >= worthFlushing && len(w.due) == 0 {
		w.unflushed = 0
		w.due <- struct{}{}
	}
	return n, err
}

// commit puts replacements in their places, each by one atomic rename, and then removes the obsolete files.
// If it fails, the replacements that remain are kept, since they hold the rest of a result.
func (d *disk) commit(replacements []replacement, obsolete ...string) error {
	d.mutex.Lock() // abandon waits for the whole set
	defer d.mutex.Unlock()
	for _, r := range replacements {
		delete(d.temporaries, r.temporary)
	}
	for _, r := range replacements {
		if err := os.Rename(r.temporary, r.path); err != nil {
			return fmt.Errorf("%w; the result is in %s", cause(err), r.temporary)
		}
		d.afterStep("rename")
	}
	for _, path := range obsolete {
		if err := d.remove(path); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes a file that others in its folder have made obsolete, once their names are safe on the disk.
func (d *disk) remove(path string) error {
	dir, _ := filepath.Split(path)
	if folder, err := os.Open(cmp.Or(dir, ".")); err == nil {
		_ = folder.Sync() // some systems cannot
		closeInput(folder)
	}
	err := os.Remove(path)
	d.afterStep("remove")
	return err
}

// discard removes a temporary file.
func (d *disk) discard(temporary string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	_ = os.Remove(temporary) // whatever made it needless is the error to report
	delete(d.temporaries, temporary)
}

// abandon removes all temporary files, and lets no other be made. The process must then end.
func (d *disk) abandon() {
	d.mutex.Lock()
	for temporary := range d.temporaries {
		_ = os.Remove(temporary)
	}
}
