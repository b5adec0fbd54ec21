package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/posterior"
)

// fileSource returns the named file as a source of values, or nil if the name is empty.
func fileSource(name string) mcl.Source {
	if name == "" {
		return nil
	}
	return mcl.File(userFiles{}, name)
}

// userFiles opens any path that the user can, which [os.DirFS] would not.
type userFiles struct{}

func (userFiles) Open(name string) (fs.File, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, readError(name, err)
	}
	return file, nil
}

// readSource returns the text of a model file.
func readSource(name string) (string, error) {
	file, err := userFiles{}.Open(name)
	if err != nil {
		return "", err
	}
	defer closeInput(file)
	return decodeSource(name, file)
}

// decodeSource reads UTF-8, unless a byte order mark says otherwise. It stops once there is more than the parser takes.
func decodeSource(name string, r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), lang.MaxSourceSize+1))
	if err != nil {
		return "", readError(name, err)
	}
	return string(text), nil
}

// readDraws reads a file of saved draws.
func readDraws(name string) (*posterior.Draws, error) {
	file, err := userFiles{}.Open(name)
	if err != nil {
		return nil, err
	}
	defer closeInput(file)
	return posterior.ReadCSV(name, file)
}

// closeInput closes a file that was only read, so that nothing can be lost.
func closeInput(file io.Closer) { _ = file.Close() }

func readError(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w", name, cause(err))
}

// cause strips the system call and the path from a file's error.
func cause(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		return link.Err
	}
	return err
}
