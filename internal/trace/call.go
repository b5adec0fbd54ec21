package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A function is one that the model defines, or else an entry of the library.
type function struct {
	defined *lang.Func
	entry   *stdlib.Entry
}

// functionNamed returns nil if there is none.
func (t *tracer) functionNamed(name string) *function {
	if f := t.funcs[name]; f != nil {
		return &function{defined: f}
	}
	if entry := t.library.Lookup(name); entry != nil {
		return &function{entry: entry}
	}
	return nil
}

func (t *tracer) call(e *lang.Call) (value, error) {
	if v := t.scope.find(e.Func.Name); v != nil && v.value.function != nil {
		for _, arg := range e.Args {
			if arg.Name != nil {
				return value{}, lang.Errorf(arg.Name,
					"a function that was passed as a value takes its arguments by position")
			}
		}
		return t.callWith(v.value.function, e, e.Args)
	}
	f := t.functionNamed(e.Func.Name)
	if f == nil {
		return value{}, lang.Errorf(e.Func, "%s is not a function", e.Func.Name)
	}
	return t.callWith(f, e, e.Args)
}

// callWith evaluates the arguments, and applies f to them.
func (t *tracer) callWith(f *function, at lang.Node, written []lang.Arg) (value, error) {
	evaluate := t.evalRagged
	if f.entry != nil && (f.entry.Reads == stdlib.Gaps || f.entry.Reads == stdlib.Lengths) {
		evaluate = t.forGaps
	}
	args := make([]value, len(written))
	for i, arg := range written {
		var err error
		if takesGaps(f.entry, written, i) {
			args[i], err = t.withGaps(arg.Value)
		} else {
			args[i], err = evaluate(arg.Value)
		}
		switch {
		case err != nil:
			return value{}, err
		case args[i].label == nil || f.entry == nil:
		case f.entry.Reads == stdlib.DateText && len(args) == 1:
			return dateValue(args[i].label)
		default:
			return value{}, needArray(args[i], arg.Value)
		}
	}
	return f.apply(t, invocation{at, written, args})
}

// takesGaps reports whether an entry, if there is one, deals with the missing values of argument i itself.
func takesGaps(entry *stdlib.Entry, written []lang.Arg, i int) bool {
	if entry == nil || !slices.ContainsFunc(entry.Params, func(p stdlib.Param) bool { return p.TakesGaps }) {
		return false
	}
	slots := slotsOf(entry, written)
	return i < len(slots) && slots[i].TakesGaps
}

// An invocation is a call with its arguments evaluated.
type invocation struct {
	at      lang.Node
	written []lang.Arg
	args    []value
}

func (f *function) apply(t *tracer, call invocation) (value, error) {
	if f.defined != nil {
		return call.ofDefined(t, f.defined)
	}
	if f.entry.Random && t.raggedLoop > 0 {
		return value{}, errUnroll
	}
	if slices.ContainsFunc(call.args, isRagged) {
		return call.ofRagged(t, f.entry)
	}
	call, err := call.overDraws(t, f.entry)
	if err != nil {
		return value{}, err
	}
	v, _, err := call.ofEntry(t, f.entry)
	return v, err
}

// ofDefined traces the body of a function in place.
func (c invocation) ofDefined(t *tracer, f *lang.Func) (result value, err error) {
	if len(c.args) != len(f.Params) {
		return result, lang.Errorf(c.at, "%s takes %d arguments, but is given %d here",
			f.Name.Name, len(f.Params), len(c.args))
	}
	t.depth++
	defer func() { t.depth-- }()
	if t.depth > maxCallDepth {
		return result, lang.Errorf(c.at, "calls nest more than %d deep: functions may not be recursive", maxCallDepth)
	}
	if t.statistics != nil {
		defer t.statistics.enterCall(c.at, &result)()
	}
	err = t.within(&scope{parent: t.data, sealed: true}, func() error {
		for i, name := range c.parameters(f) {
			t.define(name, c.args[i])
		}
		returned, err := t.run(f.Body)
		if err != nil {
			return err
		}
		if returned == nil {
			return lang.Errorf(f.Name, "%s ends without returning a value", f.Name.Name)
		}
		result = *returned
		result.origin = nil
		return nil
	})
	if inner, ok := errors.AsType[*lang.Error](err); ok && t.depth == 1 && inner.Span.Source != nil {
		line, _ := c.at.Where().Position()
		inner.Message += fmt.Sprintf(" (where %s is called on line %d)", f.Name.Name, line)
	}
	return result, err
}

// parameters returns the name that each argument has in f. Positional ones take those that named ones leave.
func (c invocation) parameters(f *lang.Func) []string {
	free := model.Where(f.Params, func(p *lang.Name) bool {
		return !slices.ContainsFunc(c.written, func(arg lang.Arg) bool {
			return arg.Name != nil && arg.Name.Name == p.Name
		})
	})
	names := make([]string, len(c.args))
	for i, arg := range c.written {
		name := arg.Name
		if name == nil {
			name, free = free[0], free[1:]
		}
		names[i] = name.Name
	}
	return names
}

// ofEntry also returns what the call has done to axes.
func (c invocation) ofEntry(t *tracer, entry *stdlib.Entry) (value, stdlib.AxisRule, error) {
	plain := make([]stdlib.Arg, len(c.args))
	for i, arg := range c.args {
		plain[i].Value = arg.Value
		if c.written[i].Name != nil {
			plain[i].Name = c.written[i].Name.Name
		}
		if arg.function != nil {
			plain[i].Func = c.callback(t, entry, i)
		}
	}
	env := stdlib.Env{Loop: t.region.loop, Noise: t.block.noise(t), SkipMissing: t.gaps != nil && len(*t.gaps) > 0}
	env.Steps = func() []ad.Value { return t.steps }
	if t.statistics != nil {
		env.Statistic = t.statistics.prepareCall(c, entry, plain)
	}
	if takesTerms(entry) {
		terms, err := c.terms(t, entry)
		if err != nil {
			return value{}, entry.Axes, err
		}
		env.Terms = terms
	}
	result, err := entry.Call(env, plain)
	if err != nil {
		return value{}, result.Rule, c.locate(t, err)
	}
	if entry.Jumps {
		t.noteStep(result.Array)
	}
	if entry.Periodic {
		t.notePhase(plain[0].Array, ad.Scalar(2*math.Pi))
	}
	v := c.describe(entry, result)
	if t.statistics != nil {
		t.statistics.finishCall(c, entry, result)
	}
	if takesTerms(entry) {
		v, err = c.labelTerms(t, entry, result, v)
		return v, result.Rule, err
	}
	v.weights, err = t.weighting.call(c, entry, plain, v)
	if err != nil {
		return v, result.Rule, err
	}
	v.order, err = callOrder(entry, result.Rule, c, v)
	return v, result.Rule, err
}

// callback returns a function as the library calls it. The arguments that it passes on are still what they were.
func (c invocation) callback(t *tracer, entry *stdlib.Entry, position int) func(...stdlib.Value) (stdlib.Value, error) {
	f, at := c.args[position].function, c.written[position].Value
	var passed []value
	for i, slot := range slotsOf(entry, c.written) {
		if slot.Variadic {
			passed = append(passed, c.args[i])
		}
	}
	return func(plain ...stdlib.Value) (stdlib.Value, error) {
		inner := invocation{at, make([]lang.Arg, len(plain)), make([]value, len(plain))}
		for i, arg := range plain {
			inner.args[i].Value, inner.written[i].Value = arg, at
		}
		copy(inner.args[len(plain)-len(passed):], passed)
		if t.statistics != nil {
			defer t.statistics.enterCallback(inner.args[:len(plain)-len(passed)])()
		}
		result, err := unlessRagged(f.apply(t, inner))
		return result.Value, err
	}
}

// describe returns the result of a call with what follows from its arguments.
func (c invocation) describe(entry *stdlib.Entry, result stdlib.Result) value {
	v := value{Value: result.Value, factor: entry.Factor}
	for i, axis := range result.Axes {
		if d := c.dimOf(axis, result.Shape()[i]); d != nil {
			if v.axes == nil {
				v.axes = make(model.Axes, len(result.Axes))
			}
			v.axes[i] = d
		}
	}
	if from := result.Measures; from != nil {
		v.length = c.args[from.Arg].axes.At(from.Axis).Plain()
	}
	if result.Rule != stdlib.Elementwise {
		return v
	}
	for _, arg := range c.args {
		if slices.Equal(arg.Array.Shape(), v.Array.Shape()) {
			v.rows = cmp.Or(v.rows, arg.rows)
		}
	}
	if slices.ContainsFunc(c.args, func(arg value) bool { return !arg.Array.Valid() }) {
		return v
	}
	return v.fromSizes(c.again(entry), c.args...)
}

func (c invocation) dimOf(axis stdlib.Axis, length int) *model.Dim {
	var best *model.Dim
	var all []*model.Dim
	for _, from := range axis.From {
		d := c.args[from.Arg].axes.At(from.Axis)
		if from.Axis == stdlib.AsSize {
			d = c.args[from.Arg].dim()
		}
		best, all = model.Better(best, d), append(all, d)
	}
	if !axis.Kept {
		best = model.Derive(length, all...)
	}
	switch {
	case axis.Bases != nil:
		return best.WithBases(axis.Bases)
	case axis.Starts != nil && slices.ContainsFunc(all, (*model.Dim).HasBases):
		bases := make([]*stdlib.Basis, length)
		for i, d := range all {
			if d.HasBases() {
				copy(bases[axis.Starts[i]:], d.Bases)
			}
		}
		return best.WithBases(bases)
	}
	return best
}

// again returns the call of an elementwise entry as a function of its numbers, which is NaN where that fails.
func (c invocation) again(entry *stdlib.Entry) func(...ad.Value) ad.Value {
	return func(numbers ...ad.Value) ad.Value {
		args := make([]stdlib.Arg, len(numbers))
		for i, x := range numbers {
			args[i].Array = x
			if name := c.written[i].Name; name != nil {
				args[i].Name = name.Name
			}
		}
		result, err := entry.Call(stdlib.Env{}, args)
		if err != nil {
			return ad.Scalar(math.NaN())
		}
		return result.Array
	}
}
