package repl

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/lang"
)

// calculate runs a statement that is no part of the model, and prints any value.
func (s *Session) calculate(ctx context.Context, stmt lang.Stmt) error {
	p := newPiece(stmt, noBlock)
	if show, ok := stmt.(*lang.Show); ok && s.isRandom(p) {
		return s.summarise(ctx, p, isCondition(show.Value))
	}
	value, err := s.eval(ctx, p)
	if err != nil {
		return err
	}
	if _, reads := s.modelNeeds(); overlap(p.assigns, reads) {
		s.outdate()
	} else if s.earlier != nil {
		if _, reads := s.earlier.modelNeeds(); overlap(p.assigns, reads) {
			s.earlier.sampled = nil
		}
	}
	const most, few = 1000, 10
	switch {
	case value == nil:
		return nil
	case len(value.Values) > most:
		first := s.host.Literal(mcl.Array{Shape: []int{few}, Values: value.Values[:few]})
		return s.host.Print(fmt.Sprintf("real%s, starting %s", strings.ReplaceAll(fmt.Sprint(value.Shape), " ", ", "), first))
	}
	return s.host.Print(s.host.Literal(*value))
}

// eval runs a piece in the calculator, with the functions and the data that it needs.
func (s *Session) eval(ctx context.Context, p piece) (*mcl.Array, error) {
	funcs, reads := s.needs(p)
	if err := s.seeData(ctx, reads); err != nil {
		return nil, err
	}
	return s.calculator.Eval(ctx, inputName, p.String()+join(funcs))
}

// seeData gives the calculator the model's data, once one of its names is read.
func (s *Session) seeData(ctx context.Context, reads []string) error {
	if s.seesData || deepestOf(s.homes(), reads) == noBlock {
		return nil
	}
	job, err := s.job(ctx, s.upTo(dataBlock))
	if err != nil {
		return err
	}
	problem, err := s.host.Bind(ctx, job)
	s.calculator.See(problem)
	s.seesData = err == nil
	return err
}

// defineFunctions adds functions for the calculator and the model alike.
func (s *Session) defineFunctions(ctx context.Context, funcs []*lang.Func) error {
	if funcs == nil {
		return nil
	}
	next, names := s.draft, []string{}
	for _, f := range funcs {
		next.funcs, _ = put(next.funcs, newPiece(f, noBlock))
		names = append(names, f.Name.Name)
	}
	needed, reads := next.needs(piece{calls: names})
	// Only names are checked here, so the data need not be at hand: any value will stand in for it.
	var standIns strings.Builder
	homes := s.homes()
	for _, name := range reads {
		if home, ok := homes[name]; ok && home == dataBlock || !ok && s.calculator.Has(name) {
			standIns.WriteString(name + " = 0\n")
		}
	}
	if _, err := mcl.NewSession(0).Eval(ctx, inputName, join(needed)+standIns.String()); err != nil {
		return err
	}
	if used, _ := next.modelNeeds(); slices.ContainsFunc(used, func(f piece) bool { return slices.Contains(names, f.name) }) || s.sampled.has(names) {
		s.adopt(next, nil)
	} else {
		s.draft, s.earlier = next, nil
	}
	return nil
}

// constants writes those of the names that only the calculator has as assignments of their values.
func (s *Session) constants(ctx context.Context, names []string, homes map[string]block) (string, error) {
	var text strings.Builder
	for _, name := range names {
		if _, own := homes[name]; own || !s.calculator.Has(name) {
			continue
		}
		value, err := s.calculator.Eval(ctx, inputName, name)
		if err != nil {
			return "", lang.Errorf(nil, "the model can take only numbers and arrays from the calculator, and %s is neither", name).
				WithHelp("define it in the model, as in: data %s = ...", name)
		}
		fmt.Fprintf(&text, "%s = %s\n", name, strings.ReplaceAll(s.host.Literal(*value), "nan", "0 / 0"))
	}
	return text.String(), nil
}
