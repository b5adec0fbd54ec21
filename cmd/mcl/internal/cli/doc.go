package cli

import (
	"fmt"
	"strings"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

type docCommand struct {
	Name string `arg:"" optional:"" help:"A function or a distribution."`
}

func (*docCommand) Help() string {
	return `Example:

  mcl doc student_t`
}

func (d *docCommand) run(c *console) error {
	if d.Name == "" {
		return c.print(libraryIndex())
	}
	if entry := stdlib.Lookup(d.Name); entry != nil {
		return c.print(entry.Doc())
	}
	err := lang.Errorf(nil, "there is no function or distribution called %s", d.Name)
	if near := lang.Nearest(d.Name, (stdlib.Names{}).Names()); near != "" {
		return err.WithHelp("did you mean %s?", near)
	}
	return err.WithHelp("mcl doc lists them all")
}

// libraryIndex lists every name under the heading of its group.
func libraryIndex() string {
	const width = 80
	var text strings.Builder
	group, column := "", 0
	for _, entry := range stdlib.Entries() {
		if entry.Group != group {
			group, column = entry.Group, width
			fmt.Fprintf(&text, "\n\n%s", group)
		}
		column += len(entry.Name) + 2
		if column > width {
			column = len(entry.Name) + 2
			text.WriteString("\n")
		}
		text.WriteString("  " + entry.Name)
	}
	return strings.TrimSpace(text.String()) + "\n\nRun \"mcl doc NAME\" for one of them."
}
