package repl

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/plot"
)

// describable is overDraws for a value that is about to be shown.
func (s *Session) describable(ctx context.Context, p piece) (*mcl.Answer, error) {
	answer, err := s.overDraws(ctx, p)
	if err == nil {
		s.noteQuality(answer)
	}
	return answer, err
}

// noteQuality says what is wrong with an answer, if anything.
func (s *Session) noteQuality(answer *mcl.Answer) {
	for _, warning := range answer.Posterior.Warnings {
		s.host.Note(warning)
	}
	if len(s.result.sampled().Posterior.Faults) > 0 {
		s.host.Note("the draws have failed their checks, so this cannot be trusted")
	}
}

func isCondition(e lang.Expr) bool {
	switch e := e.(type) {
	case *lang.Unary:
		return e.Op == lang.Not
	case *lang.Binary:
		return slices.Contains([]lang.Op{
			lang.Or, lang.And, lang.Equal, lang.NotEqual, lang.Less, lang.LessEqual, lang.Greater, lang.GreaterEqual,
		}, e.Op)
	}
	return false
}

// summarise prints the probability of a condition, or else the summary of a value.
func (s *Session) summarise(ctx context.Context, p piece, condition bool) error {
	answer, err := s.describable(ctx, p)
	if err != nil {
		return err
	}
	if answer.Pooled && answer.Fixed != nil {
		return s.printValue(answer.Fixed)
	}
	post := answer.Posterior
	if !condition {
		return s.host.Print(post.Summary().Table(post.Draws))
	}
	var text strings.Builder
	for _, v := range post.Summary() {
		fmt.Fprintf(&text, "P(%s)%s = %.3g", p.code, table.Printable(strings.TrimPrefix(v.Name, p.code)), v.Mean)
		if v.Constant {
			fmt.Fprintf(&text, " in all %d draws\n", post.Len()*len(post.Chains))
		} else {
			fmt.Fprintf(&text, " ± %.2g\n", v.MCSEMean)
		}
	}
	return s.host.Print(text.String())
}

// sketch draws a histogram or a trace in the terminal: of each element over the draws, or else of an array.
func (s *Session) sketch(ctx context.Context, kind, expression string) error {
	const rows, most = 8, 16
	if expression == "" {
		return fmt.Errorf("expected %s EXPR", kind)
	}
	e, err := lang.ParseExpr(inputName, expression)
	if err != nil {
		return err
	}
	p, draw, columns := newPiece(e, noBlock), plot.TextHistogram, min(s.width-1, 72)
	if kind == "trace" {
		draw = plot.TextTrace
	}
	if !s.isRandom(p) {
		value, err := s.eval(ctx, p)
		if err != nil {
			return err
		}
		return s.host.Print(draw(value.Values, columns, rows))
	}
	answer, err := s.describable(ctx, p)
	if err != nil {
		return err
	}
	if answer.Pooled && answer.Fixed != nil {
		return s.host.Print(draw(answer.Fixed.Values, columns, rows))
	}
	post := answer.Posterior
	if len(post.Names) > most {
		return fmt.Errorf("%s has %d elements, and %s draws at most %d: pick some by an index",
			p.code, len(post.Names), kind, most)
	}
	var text strings.Builder
	for _, name := range post.Names {
		text.WriteString(table.Printable(name) + "\n" + draw(post.Column(name), columns, rows) + "\n")
	}
	return s.host.Print(text.String())
}
