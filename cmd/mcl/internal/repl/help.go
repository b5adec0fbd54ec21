package repl

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

const overview = `An expression prints its value, after sample its summary over the draws, and after fit its error too.
A reduction of a lone number, such as mean(mu) or cor(a, b), goes over the draws.
A statement with ~ joins the model, in place of an earlier one about the same name.
prior { ... } replaces a block, and prior STATEMENT adds to it; so for the other blocks.
help functions lists the library. Tab completes, and Ctrl-C stops what is running.

`

// help prints every meaning that a name has.
func (s *Session) help(ctx context.Context, _, name string) error {
	c, isCommand := commandCalled(name)
	switch {
	case name == "" || slices.Contains(blockNames(), name) && !isCommand:
		return s.host.Print(overview + usage(commands()...))
	case name == "functions":
		return s.host.Run(ctx, []string{"doc"}, nil)
	case c.isDelegated():
		return s.host.Run(ctx, []string{name, "--help"}, nil)
	}
	text := s.meanings(name)
	if isCommand {
		text = usage(c) + text
	}
	if text != "" {
		return s.host.Print(text)
	}
	err := lang.Errorf(nil, "nothing is called %s", name)
	if near := lang.Nearest(name, s.vocabulary(true)); near != "" {
		return err.WithHelp("did you mean %s?", near)
	}
	return err
}

func usage(list ...command) string {
	var text strings.Builder
	for _, c := range list {
		fmt.Fprintf(&text, "  %-28s %s\n", c.name+" "+c.arguments, c.summary)
	}
	return text.String()
}

// meanings says what a name is in the model, in the calculator and in the library.
func (s *Session) meanings(name string) string {
	var text strings.Builder
	for b, pieces := range s.blocks {
		for _, p := range pieces {
			if p.name == name || p.subject == name || slices.Contains(p.defines, name) {
				fmt.Fprintf(&text, "in the %s block: %s%s\n", block(b), p.code, p.beside)
			}
		}
	}
	for _, c := range s.columns {
		if _, hidden := s.ownHomes()[name]; c.name == name && !hidden {
			fmt.Fprintf(&text, "a column of the data: %s  # %s\n", c.code, c.summary)
		}
	}
	if f, ok := s.function(name); ok {
		text.WriteString(f.String())
	}
	if s.calculator.Has(name) {
		text.WriteString(name + " is a variable of the calculator\n")
	}
	if entry := stdlib.Lookup(name); entry != nil {
		text.WriteString(entry.Doc())
	}
	return text.String()
}
