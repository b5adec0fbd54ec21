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
		if s.result.isFit() {
			return s.estimate(ctx, p, isCondition(show.Value))
		}
		return s.summarise(ctx, p, isCondition(show.Value))
	}
	value, err := s.eval(ctx, p)
	if err != nil {
		return err
	}
	s.noteAssigned(p.assigns)
	return s.printValue(value)
}

func (s *Session) printValue(value *mcl.Array) error {
	const most, few = 1000, 10
	switch {
	case value == nil:
		return nil
	case len(value.Values) > most:
		return s.host.Print(typeOf(value) + ", starting " +
			s.host.Literal(mcl.Array{Shape: []int{few}, Values: value.Values[:few]}))
	}
	return s.host.Print(s.host.Literal(*value))
}

// noteAssigned drops any draws of a model that reads one of these variables of the calculator.
func (s *Session) noteAssigned(names []string) {
	reads := func(d draft) bool {
		_, variables := d.modelNeeds()
		return overlap(names, variables)
	}
	if reads(s.draft) {
		s.outdate()
	} else if s.earlier != nil && reads(s.earlier.draft) {
		s.earlier.result = nil
	}
}

// eval runs a piece in the calculator, with the functions and the data that it needs.
func (s *Session) eval(ctx context.Context, p piece) (*mcl.Array, error) {
	funcs, reads := s.needs(p)
	if err := s.seeData(ctx, reads); err != nil {
		return nil, err
	}
	return s.calculator.Eval(ctx, inputName, strings.TrimSuffix(p.String()+join(funcs), "\n"))
}

// seeData gives the calculator the model's data, once one of its names is read.
func (s *Session) seeData(ctx context.Context, reads []string) error {
	if deepestOf(s.homes(), reads) == noBlock {
		return nil
	}
	if s.seen != nil && !s.seen.lacksColumns(reads) {
		return nil
	}
	d := s.upTo(dataBlock)
	if s.seen != nil {
		d = *s.seen
	}
	// Without the later blocks, a column could show through a name that they define.
	own := s.ownHomes()
	d = d.reading(piece{reads: slices.DeleteFunc(slices.Clone(reads), func(name string) bool {
		return own[name] > dataBlock
	})})
	problem, err := s.bind(ctx, d)
	if err != nil {
		return err
	}
	s.calculator.See(problem)
	s.seen = &d
	return nil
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
	if used, _ := next.modelNeeds(); slices.ContainsFunc(used, func(f piece) bool {
		return slices.Contains(names, f.name)
	}) || s.result.has(names) {
		s.adopt(next, nil)
	} else {
		s.draft, s.earlier = next, nil
	}
	return nil
}

// A constant is a variable of the calculator that the model reads.
type constant struct {
	name string
	*mcl.Array
}

// constants returns the values of those of the names that only the calculator has.
func (s *Session) constants(
	ctx context.Context, names []string, homes map[string]block,
) (values []constant, err error) {
	for _, name := range names {
		if _, own := homes[name]; own || !s.calculator.Has(name) {
			continue
		}
		value, err := s.calculator.Eval(ctx, inputName, name)
		if err != nil {
			return nil, lang.Errorf(nil,
				"the model can take only numbers and arrays from the calculator, and %s is neither", name).
				WithHelp("define it in the model, as in: data %s = ...", name)
		}
		values = append(values, constant{name, value})
	}
	return values, nil
}

func (s *Session) assignment(c constant) string { return c.name + " = " + s.literal(c.Array) + "\n" }

// literal writes an array as an expression, in which there is no word for NaN.
func (s *Session) literal(a *mcl.Array) string {
	return strings.ReplaceAll(s.host.Literal(*a), "nan", "0 / 0")
}

func typeOf(a *mcl.Array) string { return "real" + strings.ReplaceAll(fmt.Sprint(a.Shape), " ", ", ") }
