package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/mcl-lang/mcl/lang"
)

type fmtCommand struct {
	Files []string `arg:"" name:"file" help:"Model files, or - to format standard input to standard output."`
	Check bool     `help:"Change nothing: list the files that would change, and fail if there are any."`
}

func (*fmtCommand) Help() string {
	return `Files are rewritten in place. Only indents, spaces and blank lines change.

Example:

  mcl fmt --check model.mcl`
}

func (f *fmtCommand) run(c *console) error {
	var faults []error
	for _, name := range f.Files {
		faults = append(faults, f.format(c, name))
	}
	return errors.Join(faults...)
}

func (f *fmtCommand) format(c *console, name string) error {
	text, err := readSourceOrInput(name)
	if err != nil {
		return err
	}
	formatted, err := lang.Format(name, text)
	switch {
	case err != nil:
		return err
	case f.Check && formatted != text:
		return fmt.Errorf("%s is not formatted", name)
	case f.Check || formatted == text && name != "-":
		return nil
	}
	return c.writeText(name, formatted)
}

func readSourceOrInput(name string) (string, error) {
	if name == "-" {
		return decodeSource(name, os.Stdin)
	}
	return readSource(name)
}
