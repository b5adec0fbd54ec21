package repl

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/lang"
)

// estimate prints the value of a piece at the estimates of the last fit, with its standard error.
func (s *Session) estimate(ctx context.Context, p piece, condition bool) error {
	if condition {
		return lang.Errorf(nil, "the probability of %s needs draws, and a fit has none", p.code).WithHelp("type sample")
	}
	values, err := s.atEstimates(ctx, p)
	if err != nil {
		return err
	}
	if len(s.result.Fit.Faults) > 0 {
		s.host.Note("the fit has failed its checks, so this cannot be trusted")
	}
	fixed := s.takenAsKnown(p)
	if fixed != nil {
		s.host.Note("the fit cannot carry the error of " + table.Listed(fixed) + " into an expression: sample can")
	}
	var text strings.Builder
	for _, v := range values {
		name := v.Name
		if index := strings.TrimPrefix(name, p.code); index != "" && !isVariableName(p.code) {
			name = "(" + p.code + ")" + index
		}
		name = table.Printable(name)
		if math.IsNaN(v.SE) || fixed != nil {
			fmt.Fprintf(&text, "%s = %.6g, with no standard error\n", name, v.Value)
		} else {
			fmt.Fprintf(&text, "%s = %s ± %.3g\n", name, toError(v.Value, v.SE), v.SE)
		}
	}
	return s.host.Print(text.String())
}

// toError writes a value down to the third digit of its error.
func toError(value, se float64) string {
	digits := math.Floor(math.Log10(math.Abs(value))) - math.Floor(math.Log10(se)) + 3
	if math.IsNaN(digits) || math.IsInf(digits, 0) {
		digits = 6
	}
	return fmt.Sprintf("%.*g", int(min(max(digits, 3), 15)), value)
}

func (s *Session) atEstimates(ctx context.Context, p piece) ([]mcl.Propagated, error) {
	q, err := s.newQuery(ctx, s.result, p)
	if err != nil {
		return nil, err
	}
	values, err := q.problem.QueryFit(ctx, s.result.Fit, q.script, s.result.Seed)
	if placed, ok := errors.AsType[*lang.Error](err); ok && errors.Is(err, mcl.ErrNoDraws) {
		return nil, placed.WithHelp("type sample")
	}
	return values, err
}

// takenAsKnown lists the variables behind a piece whose errors the delta method cannot carry: the effects, and the
// parameters that have none.
func (s *Session) takenAsKnown(p piece) (names []string) {
	fit := s.result.Fit
	schema, behind := fit.Schema(), s.behind(p)
	for _, name := range behind {
		columns, _ := schema.Find(name)
		lacksError := slices.ContainsFunc(columns, func(i int) bool {
			return math.IsNaN(fit.Estimates[i].SE) && slices.Contains(fit.Parameters, fit.Estimates[i].Name)
		})
		if lacksError || fit.Integral != nil && slices.Contains(fit.Integral.Effects, name) {
			names = append(names, name)
		}
	}
	return names
}

// behind returns the variables that a piece reads, itself or through computed values.
func (d *draft) behind(p piece) []string {
	rest := slices.Concat(d.blocks[priorBlock:proposalBlock]...)
	for pieces := []piece{p}; ; {
		_, reads := d.needs(pieces...)
		i := slices.IndexFunc(rest, func(q piece) bool { return overlap(q.assigns, reads) })
		if i < 0 {
			return reads
		}
		pieces = append(pieces, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
}
