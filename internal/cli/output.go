package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// An output is a file that a command will write once it has its result. A regular file is
// written under another name and then renamed, so it appears whole or not at all.
type output struct {
	name    string      // as the user gave it
	stream  *os.File    // standard output or error, if the name leads there
	path    string      // of a regular file, past any links; empty for a pipe or a device
	earlier fs.FileInfo // of the file that is there already, if any
}

// newOutput makes sure, before the work starts, that the named file can be written and is none
// of the inputs. For an empty name it returns nil, which writes nothing.
//
// If the file is standard output, it takes that over: what the command prints goes to standard error.
func (c *console) newOutput(name string, inputs ...string) (*output, error) {
	if name == "" {
		return nil, nil
	}
	o := &output{name: name}
	if name == "-" {
		o.stream = c.stdout
	} else if err := o.locate(c, inputs); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", name, cause(err))
	}
	if o.stream == c.stdout {
		c.stdout = c.stderr
	}
	return o, nil
}

func (o *output) locate(c *console, inputs []string) (err error) {
	o.earlier, err = os.Stat(o.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return o.tryRegular()
	case err != nil:
		return err
	case o.earlier.IsDir():
		return errors.New("it is a directory")
	case o.earlier.Mode()&fs.ModeCharDevice != 0:
		return tryOpening(o.name)
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, o.earlier) {
			return fmt.Errorf("that would overwrite the input %s", input)
		}
	}
	for _, stream := range []*os.File{c.stdout, c.stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, o.earlier) {
			o.stream = stream
			return nil
		}
	}
	if !o.earlier.Mode().IsRegular() {
		return nil // opening and closing a pipe would end its reader's input
	}
	if err := tryOpening(o.name); err != nil {
		return err
	}
	return o.tryRegular()
}

func tryOpening(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// tryRegular finds where the file belongs, and creates one there. It leaves none behind, in case the run is killed.
func (o *output) tryRegular() error {
	// Links are followed one by one because the last may lead to no file yet. Stat has ruled out a loop.
	o.path = o.name
	for target, err := os.Readlink(o.path); err == nil; target, err = os.Readlink(o.path) {
		if dir, _ := filepath.Split(o.path); !filepath.IsAbs(target) {
			target = dir + target // not Join, which would resolve ".." without regard to links
		}
		o.path = target
	}
	file, err := o.createTemporary()
	if err != nil {
		return err
	}
	return cmp.Or(file.Close(), os.Remove(file.Name()))
}

// createTemporary differs from [os.CreateTemp] in giving the file the usual permissions.
func (o *output) createTemporary() (*os.File, error) {
	dir, _ := filepath.Split(o.path)
	mode := fs.FileMode(0o666)
	if o.earlier != nil {
		mode = o.earlier.Mode().Perm()
	}
	return os.OpenFile(fmt.Sprintf("%s.mcl-%x.tmp", dir, rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

// write fills the file by calling content, whose writer has no buffer.
func (o *output) write(content func(io.Writer) error) (err error) {
	switch {
	case o == nil:
	case o.stream != nil:
		err = content(o.stream)
	case o.path == "":
		err = o.writeInPlace(content)
	default:
		err = o.replace(content)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", o.name, cause(err))
	}
	return nil
}

func (o *output) writeInPlace(content func(io.Writer) error) error {
	file, err := os.OpenFile(o.name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(content(file), file.Close())
}

// replace does not wait for the disk, which can take longer than sampling did.
func (o *output) replace(content func(io.Writer) error) error {
	file, err := o.createTemporary()
	if err != nil {
		return err
	}
	if o.earlier != nil {
		_ = file.Chmod(o.earlier.Mode().Perm()) // undoes the umask, where the file system has permissions
	}
	if err = cmp.Or(content(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), o.path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
	}
	return err
}
