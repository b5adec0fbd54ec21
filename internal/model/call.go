package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

func (t *tracer) call(e *lang.Call) (value, error) {
	name := e.Func.Name
	passed := t.scope.find(name)
	isPassed := passed != nil && passed.value.Func != nil
	evaluate := t.eval
	if !isPassed && t.funcs[name] == nil && (name == "missing" || name == "len" || name == "size") {
		evaluate = t.withGaps // these do not read the values
	}
	args := make([]value, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if args[i], err = evaluate(arg.Value); err != nil {
			return value{}, err
		}
		if args[i].label != nil && t.funcs[name] == nil {
			if name == stdlib.Date && !isPassed && len(args) == 1 {
				return dateValue(args[i].label)
			}
			return value{}, needArray(args[i], arg.Value)
		}
	}
	switch {
	case isPassed:
		return callPassed(e, passed.value.Func, args)
	case t.funcs[name] != nil:
		return t.callUser(t.funcs[name], e, e.Args, args)
	}
	entry := t.library.Lookup(name)
	if entry == nil {
		return value{}, lang.Errorf(e.Func, "%s is not a function", name)
	}
	return t.callLibrary(entry, e, e.Args, args)
}

func callPassed(e *lang.Call, f func(...stdlib.Value) (stdlib.Value, error), args []value) (value, error) {
	plain := make([]stdlib.Value, len(args))
	for i, arg := range args {
		if plain[i] = arg.Value; e.Args[i].Name != nil {
			return value{}, lang.Errorf(e.Args[i].Name, "a function that was passed as a value takes its arguments by position")
		}
	}
	result, err := f(plain...)
	return value{Value: result}, err
}

// functionValue returns a function that is named where a value is expected.
func (t *tracer) functionValue(name *lang.Name) (v value, err error) {
	f, entry := t.funcs[name.Name], t.library.Lookup(name.Name)
	if f == nil && entry == nil {
		return v, lang.Errorf(name, "%s has no value yet", name.Name).WithHelp("define it above the statement that uses it")
	}
	v.Func = func(plain ...stdlib.Value) (stdlib.Value, error) {
		args, written := make([]value, len(plain)), make([]lang.Arg, len(plain))
		for i, arg := range plain {
			args[i].Value, written[i].Value = arg, name
		}
		var result value
		var err error
		if f != nil {
			result, err = t.callUser(f, name, written, args)
		} else {
			result, err = t.callLibrary(entry, name, written, args)
		}
		return result.Value, err
	}
	return v, nil
}

// callUser traces the body of a function in place.
func (t *tracer) callUser(f *lang.Func, at lang.Node, written []lang.Arg, args []value) (result value, err error) {
	if len(args) != len(f.Params) {
		return result, lang.Errorf(at, "%s takes %d arguments, but is given %d here", f.Name.Name, len(f.Params), len(args))
	}
	if t.depth++; t.depth > maxCallDepth {
		return result, lang.Errorf(at, "calls nest more than %d deep: functions may not be recursive", maxCallDepth)
	}
	defer func() { t.depth-- }()
	free := slices.DeleteFunc(slices.Clone(f.Params), func(p *lang.Name) bool {
		return slices.ContainsFunc(written, func(arg lang.Arg) bool { return arg.Name != nil && arg.Name.Name == p.Name })
	})
	err = t.within(&scope{parent: t.data, sealed: true}, func() error {
		for i, arg := range args {
			name := written[i].Name
			if name == nil {
				name, free = free[0], free[1:]
			}
			t.define(name.Name, arg)
		}
		returned, err := t.run(f.Body)
		if err == nil && returned == nil {
			err = lang.Errorf(f.Name, "%s ends without returning a value", f.Name.Name)
		}
		if err == nil {
			result = *returned
			result.origin = nil
		}
		return err
	})
	if inner := new(lang.Error); errors.As(err, &inner) && t.depth == 1 && inner.Span.Source != nil {
		line, _ := at.Where().Position()
		inner.Message += fmt.Sprintf(" (where %s is called on line %d)", f.Name.Name, line)
	}
	return result, err
}

func (t *tracer) callLibrary(entry *stdlib.Entry, at lang.Node, written []lang.Arg, args []value) (value, error) {
	named := make([]stdlib.Arg, len(args))
	for i, arg := range args {
		if named[i].Value = arg.Value; written[i].Name != nil {
			named[i].Name = written[i].Name.Name
		}
	}
	env := stdlib.Env{Loop: t.frame.loop, Noise: t.block.noise(t), SkipMissing: t.gaps != nil && len(*t.gaps) > 0, Statistic: t.statistic(at, args)}
	result, err := callThroughGaps(entry, env, named)
	if err != nil {
		return value{}, t.locate(err, at, written, args)
	}
	if slices.Contains([]string{"floor", "ceil", "round", "sign"}, entry.Name) {
		t.noteStep(result.Array)
	}
	v := value{Value: result, factor: entry.Name == "cholesky" || entry.Name == "diag"}
	axis := slices.IndexFunc(named, func(arg stdlib.Arg) bool { return arg.Name == "axis" })
	switch {
	case result.Dist != nil:
		// Keep the named sizes of the arguments, for the parameter that may take its shape from them.
		for _, arg := range args {
			if v.axes == nil && slices.Equal(arg.shape(), result.Dist.Shape) {
				v.axes = arg.axes
			}
		}
	case slices.Contains([]string{"zeros", "ones", "fill"}, entry.Name):
		for _, arg := range written[len(written)-result.Array.Rank():] {
			v.axes = append(v.axes, t.namedSize(arg.Value))
		}
	case entry.Name == "transpose" && len(args[0].axes) == 2:
		v.axes = []*size{args[0].axes[1], args[0].axes[0]}
	case axis > 0 && entry.Name != "size" && result.Array.Rank() > 0 && len(args[0].axes) == result.Array.Rank()+1:
		// A reduction keeps the labels of the other axes.
		if k, fixed := args[axis].Array.Float(); fixed {
			v.axes = slices.Delete(slices.Clone(args[0].axes), int(k)-1, int(k))
		}
	case !slices.Contains([]string{"sort", "reverse", "transpose"}, entry.Name):
		v = v.shapedLike(args...)
	}
	if entry.Name == "columns" {
		for _, arg := range args {
			if arg.Array.Rank() > 0 && arg.axis(0) != nil && arg.axis(0).rowPlace != nil {
				v.rows = rowsAlong(arg.axis(0), v.Array.Shape(), 0)
			}
		}
	}
	v.order, err = callOrder(entry, at, args, v)
	return v, err
}

func (v value) shape() []int {
	if v.Dist != nil {
		return v.Dist.Shape
	}
	return v.Array.Shape()
}

// locate gives an error of the library its place in the source, and the user's names.
func (t *tracer) locate(err error, at lang.Node, written []lang.Arg, args []value) error {
	if placed := new(lang.Error); errors.As(err, &placed) {
		return err
	}
	if shapes := new(stdlib.ShapeError); errors.As(err, &shapes) {
		return shapeError(at, args[shapes.A], written[shapes.A].Value, args[shapes.B], written[shapes.B].Value)
	}
	if domain := new(stdlib.DomainError); errors.As(err, &domain) {
		if domain.Arg == stdlib.Whole {
			return lang.Errorf(at, "%v", domain)
		}
		return domainError(domain, args[domain.Arg], written[domain.Arg].Value)
	}
	if misuse := new(stdlib.Error); errors.As(err, &misuse) {
		if misuse.Arg != stdlib.Whole {
			if at = written[misuse.Arg].Value; args[misuse.Arg].Dist != nil && strings.HasSuffix(misuse.Message, "a number or an array") {
				return needArray(args[misuse.Arg], at)
			}
		}
		return &lang.Error{Span: at.Where(), Message: misuse.Message, Help: misuse.Help}
	}
	if errors.Is(err, stdlib.ErrVaries) && t.frame.loop == nil {
		return lang.Errorf(at, "the arguments here must be fixed by the data")
	}
	return err
}

// domainError reports an element of v, the value of e, that is outside its domain.
func domainError(fault *stdlib.DomainError, v value, e lang.Node) *lang.Error {
	subject := "a value of " + quoted(e)
	if v.Array.Valid() && fault.Element < v.Array.Flat().Size() {
		subject = v.subject(e, fault.Element)
	}
	if subject == formatNumber(fault.Value) {
		return lang.Errorf(e, "%s, not %s", fault.Need, subject)
	}
	return lang.Errorf(e, "%s is %s, but %s", subject, formatNumber(fault.Value), fault.Need)
}
