package trace

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// Eval runs statements and function definitions, and returns the value of the last
// statement, or nil if it has none. Without rng they cannot draw random values.
func Eval(ctx context.Context, name, text string, rng *rand.Rand) (*model.Array, error) {
	script, err := lang.ParseScript(name, text)
	if err != nil {
		return nil, err
	}
	if _, err := lang.CheckScript(script, stdlib.Names{}); err != nil {
		return nil, err
	}
	t := newTracer(ctx, script.Funcs, &scope{parent: predefined(), sealed: true})
	t.block, t.place = calculatingBlock{}, lang.InScript
	if rng != nil {
		t.block = drawingBlock{rng}
	}
	return runScript(t, script.Body)
}

// runScript runs statements, and returns a copy of the array that the last one yields or assigns, if any.
func runScript(t *tracer, body []lang.Stmt) (_ *model.Array, err error) {
	var last value
	for _, s := range body {
		if t.gaps != nil {
			t.gaps = new([]value)
		}
		last, err = show(t, s)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case last.Array.Valid():
		return new(model.ArrayOf(last.Array)), nil
	case endsInExpression(body):
		return nil, needArray(last, body[len(body)-1])
	}
	return nil, nil
}

func endsInExpression(body []lang.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	_, is := body[len(body)-1].(*lang.Show)
	return is
}

// show runs a statement of a script, and returns the value that it yields or assigns.
func show(t *tracer, s lang.Stmt) (v value, err error) {
	defer model.Limited(s, &err)
	if s, ok := s.(*lang.Show); ok {
		return t.eval(s.Value)
	}
	_, err = t.statement(s)
	if err != nil || nameAssignedBy(s) == "" {
		return v, err
	}
	return t.scope.find(nameAssignedBy(s)).whole(), nil
}

// WithScript returns the trace with statements that go on where the predict block ends.
func (tr *Trace) WithScript(name, text string) (*Trace, error) {
	script, err := lang.ParseScript(name, text)
	if err != nil {
		return nil, err
	}
	if len(script.Body) == 0 {
		return nil, errNoLastValue()
	}
	longer := *tr
	longer.script = script.Body
	longer.program, err = tr.program.withScript(script)
	return &longer, err
}

func errNoLastValue() error {
	return lang.Errorf(nil, "the last statement must have a number or an array as its value")
}

// lastValue runs statements in the present scope, and returns the value of the last, which alone may use the pool.
func lastValue(t *tracer, body []lang.Stmt, pool Pool) (*model.Var, error) {
	var last value
	for i, s := range body {
		if i == len(body)-1 {
			t.pooling = pooling{pool, s.Where().Source}
		}
		var err error
		last, err = show(t, s)
		if err != nil {
			return nil, err
		}
	}
	if !last.Array.Valid() {
		return nil, errNoLastValue()
	}
	return &model.Var{Name: titleOf(body[len(body)-1]), Role: model.Predicted, Value: last.Array, Axes: last.axes}, nil
}

// titleOf returns the name that a statement gives a value to, or else its text.
func titleOf(s lang.Stmt) string { return cmp.Or(nameAssignedBy(s), s.Where().Text()) }

func nameAssignedBy(s lang.Stmt) string {
	switch s := s.(type) {
	case *lang.Assign:
		return s.Name.Name
	case *lang.Declare:
		return s.Name.Name
	case *lang.Tilde:
		if name, _ := referenceIn(s.Left); name != nil {
			return name.Name
		}
	}
	return ""
}
