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
	"slices"
)

// An output is a file that a command will write once it has its result. A regular file is
// written under another name and then renamed, so it appears whole or not at all.
type output struct {
	name    string      // as the user gave it
	stream  *os.File    // standard output or error, if the name leads there
	path    string      // of a regular file, past any links; empty for a pipe or a device
	earlier fs.FileInfo // of the file that is there already, if any
	typed   bool        // it holds what the user wrote, which no run could make again
}

// newOutput makes sure, before the work starts, that the named file can be written, and is none
// of the inputs or of the command's other outputs. For an empty name it returns nil, which writes nothing.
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
		return nil, o.failure(err)
	}
	switch {
	case slices.ContainsFunc(c.outputs, o.collides):
		return nil, usagef("%s cannot hold two results", name)
	case o.stream == c.stdout && c.printsJSON:
		return nil, usagef("--json and %s cannot share standard output", name)
	case o.stream == c.stdout:
		c.stdout = c.stderr
	}
	c.outputs = append(slices.Clip(c.outputs), o)
	return o, nil
}

func (o *output) collides(other *output) bool {
	if o.path == "" || other.path == "" || filepath.Base(o.path) != filepath.Base(other.path) {
		return o.name == other.name && other.stream != nil
	}
	dir, errDir := os.Stat(filepath.Dir(o.path))
	otherDir, errOther := os.Stat(filepath.Dir(other.path))
	return errDir == nil && errOther == nil && os.SameFile(dir, otherDir)
}

func (o *output) failure(err error) error {
	return fmt.Errorf("cannot write %s: %w", o.name, cause(err))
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

// createTemporary differs from [os.CreateTemp] in giving the file the permissions of the earlier one, or the usual ones.
func (o *output) createTemporary() (*os.File, error) {
	dir, _ := filepath.Split(o.path)
	mode := fs.FileMode(0o666)
	if o.earlier != nil {
		mode = o.earlier.Mode().Perm()
	}
	file, err := os.OpenFile(fmt.Sprintf("%s.mcl-%x.tmp", dir, rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil && o.earlier != nil {
		_ = file.Chmod(mode) // undoes the umask, where the file system has permissions
	}
	return file, err
}

// write fills the file by calling content, whose writer has no buffer.
func (o *output) write(content func(io.Writer) error) error {
	if o == nil {
		return nil
	}
	return writeTogether([]*output{o}, func(w io.Writer, _ int) error { return content(w) })
}

// writeTogether replaces no file until all are written, so that a full disk leaves no mixture of two runs.
// It does not wait for the disk, which can take longer than sampling did.
func writeTogether(files []*output, content func(w io.Writer, i int) error) (err error) {
	temporary := make([]string, len(files))
	for i := 0; i < len(files) && err == nil; i++ {
		if temporary[i], err = files[i].fill(func(w io.Writer) error { return content(w, i) }); err != nil {
			err = files[i].failure(err)
		}
	}
	for i, name := range temporary {
		if name != "" && err == nil {
			if err = files[i].replaceBy(name); err != nil {
				err = files[i].failure(err)
			}
		}
		if name != "" && err != nil {
			_ = os.Remove(name) // the first error is the one to report
		}
	}
	return err
}

// fill writes a stream, a pipe or a device directly. For a regular file it writes a temporary one, and returns its name.
func (o *output) fill(content func(io.Writer) error) (temporary string, err error) {
	if o.stream != nil {
		return "", content(o.stream)
	}
	var file *os.File
	if o.path == "" {
		file, err = os.OpenFile(o.name, os.O_WRONLY, 0)
	} else if file, err = o.createTemporary(); err == nil {
		temporary = file.Name()
	}
	if err != nil {
		return "", err
	}
	return temporary, cmp.Or(content(file), file.Close())
}

// writeText replaces a file, unless it is one of the inputs. It leaves the console as it was.
func (c console) writeText(name, text string, inputs ...string) error {
	out, err := c.newOutput(name, inputs...)
	if out == nil || err != nil {
		return err
	}
	out.typed = true
	return out.write(func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// replaceBy moves the earlier file aside until the new one is in its place. A rename over it makes
// ext4 hand the whole new file to the disk first, which is worth the wait only for typed text.
func (o *output) replaceBy(temporary string) error {
	aside := temporary + ".old"
	if o.earlier == nil || o.typed || os.Rename(o.path, aside) != nil {
		return os.Rename(temporary, o.path)
	}
	if err := os.Rename(temporary, o.path); err != nil {
		return errors.Join(err, os.Rename(aside, o.path))
	}
	return os.Remove(aside)
}
