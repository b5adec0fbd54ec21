package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcl-lang/mcl/cmd/mcl/internal/formats"
)

// An output is a file that a command will write once it has its result. A regular file is
// written under another name and then renamed, so it appears whole or not at all.
type output struct {
	console *console
	name    string   // as the user gave it
	stream  *os.File // standard output or error, if the name leads there
	path    string   // of a regular file, past any links; empty for a pipe or a device
	inputs  []string // which it may not replace
	// kinds names the columns of its table that are not numbers, as a format with types must know.
	kinds formats.ColumnKinds
}

// newOutput makes sure, before the work starts, that the named file can be written, and is none
// of the inputs or of the command's other outputs. For an empty name it returns nil, which writes nothing.
//
// If the file is standard output, it takes that over: what the command prints goes to standard error.
func (c *console) newOutput(name string, inputs ...string) (*output, error) {
	if name == "" {
		return nil, nil
	}
	if err := formats.CheckWritable(name); err != nil {
		return nil, usagef("cannot write %s: %v", name, err)
	}
	o := &output{console: c, name: name, inputs: inputs}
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

// failure names the output in an error, if there is one.
func (o *output) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", o.name, cause(err))
}

func (o *output) locate(c *console, inputs []string) error {
	earlier, err := os.Stat(o.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return o.tryRegular()
	case err != nil:
		return err
	case earlier.IsDir():
		return errors.New("it is a directory")
	case earlier.Mode()&fs.ModeCharDevice != 0:
		return tryOpening(o.name)
	}
	for _, input := range inputs {
		if info, err := os.Stat(formats.Path(input)); err == nil && os.SameFile(info, earlier) {
			return fmt.Errorf("that would overwrite the input %s", input)
		}
	}
	for _, stream := range []*os.File{c.stdout, c.stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, earlier) {
			o.stream = stream
			return nil
		}
	}
	if !earlier.Mode().IsRegular() {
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
	return o.console.disk.try(o.path)
}
