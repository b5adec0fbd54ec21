package cli

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// savingFlags say what a run keeps, and how.
type savingFlags struct {
	formatFlag
	Save            names    `placeholder:"NAME" help:"Keep only these arrays or elements. Convergence is still judged on all."`
	Resume          bool     `help:"Go on from the checkpoint beside --out, if there is one."`
	CheckpointEvery duration `placeholder:"TIME" help:"Time before the first checkpoint, and the least between two (default: 5s)."`
}

// names are those of a model's values, set apart by spaces or commas.
type names []string

func (n *names) Decode(ctx *kong.DecodeContext) error {
	before := len(*n)
	for next := ctx.Scan.Peek(); next.IsValue(); next = ctx.Scan.Peek() {
		word := next.String()
		if array, _, _ := strings.Cut(word, "["); strings.ContainsAny(array, `./\`) {
			break // it is the model's file
		}
		ctx.Scan.Pop()
		depth := 0
		*n = append(*n, strings.FieldsFunc(word, func(r rune) bool {
			depth += strings.Count(string(r), "[") - strings.Count(string(r), "]")
			return depth == 0 && (r == ',' || r == ' ')
		})...)
	}
	if len(*n) == before {
		return fmt.Errorf("expected the name of a value, but got %q", ctx.Scan.Peek())
	}
	return nil
}
