package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
)

type evalCommand struct {
	Text string  `arg:"" help:"Statements and fn definitions, separated by semicolons or newlines."`
	Seed *uint64 `placeholder:"N" help:"Seed for draw (default: another each time)."`
	memoryFlag
	jsonFlag
}

func (*evalCommand) Help() string {
	return `Example:

  mcl eval 'd = normal(0, 2); quantile(d, [0.05, 0.95])'`
}

func (e *evalCommand) run(c *console) error {
	value, err := mcl.Eval(c.ctx, e.Text, *cmp.Or(e.Seed, new(randomSeed())))
	switch {
	case err != nil:
		return err
	case e.JSON:
		return c.printJSON(struct {
			Value *mcl.Array `json:"value"`
		}{value})
	case value == nil:
		return nil
	}
	return c.print(formatArray(*value, 0))
}

// protectText moves a text such as -2^2 behind "--", where it cannot be taken for a flag.
func protectText(args []string) []string {
	i := slices.IndexFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && arg != "-h"
	})
	if i < 0 || slices.Contains(args, "--") {
		return args
	}
	return slices.Concat(args[:i], args[i+1:], []string{"--", args[i]})
}
