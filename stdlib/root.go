package stdlib

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/numeric"
)

// mostUnknowns bounds a system, whose Jacobian is dense.
const mostUnknowns = 500

func defineRoot(c *call) (ad.Value, error) {
	guess := c.array("guess")
	if guess.Size() == 0 || c.Loop.Len() == 0 {
		return guess, nil
	}
	root, err := c.findRoot(guess)
	if err != nil {
		return ad.Value{}, err
	}
	if i := c.failure(root, guess); i >= 0 {
		return ad.Value{}, errorf(Whole, "root has found no root from the guess %v",
			guess.Broadcast(root.Shape()...).In(root.Loop()).Floats()[i]).
			withHelp("there may be none; or else start nearer to it, where f is a number")
	}
	return root, nil
}

func (c *call) findRoot(guess ad.Value) (ad.Value, error) {
	t, f, isElementwise, err := c.traceElementwise(guess)
	switch {
	case err == nil && t.y.Size() == 0:
		return t.y, nil
	case isElementwise:
		return f.Root(guess).Broadcast(t.x.Shape()...), nil
	case err == nil && guess.Rank() > 0 && slices.Equal(t.y.Shape(), guess.Shape()):
		return c.solveSystem(guess)
	}
	one, failure := c.traceAtNumber()
	switch {
	case failure == nil && one.y.Rank() == 0 && (err != nil || guess.Rank() == 0 || !t.y.IsConst()):
		return ad.OfNumber(one.y, one.input).Root(guess), nil
	case errors.Is(failure, ErrVaries):
		return ad.Value{}, failure
	case err != nil:
		return ad.Value{}, err
	}
	return ad.Value{}, c.unfit("f", "return a number for each unknown: the guess is %s, but it returns %s",
		shapeInWords(guess), shapeInWords(t.y))
}

// solveSystem is for a function whose results each may read all the unknowns.
func (c *call) solveSystem(guess ad.Value) (ad.Value, error) {
	n := guess.Size()
	if n > mostUnknowns {
		return ad.Value{}, c.unfit("guess", "have at most %d elements, unless f is elementwise", mostUnknowns)
	}
	t, err := c.traceAt(nil, guess.Shape())
	if err != nil {
		return ad.Value{}, err
	}
	if t.y.Loop() != nil || !t.y.IsSettled() || !guess.IsSettled() {
		return ad.Value{}, ErrVaries
	}
	y, holders, captured := ad.Isolate(t.y.Flat(), t.input)
	rows := make([]ad.Value, n)
	for i := range rows {
		rows[i] = ad.Gradient(y.Part(i), t.input)[0]
	}
	jacobian, inputs := ad.Stack(rows...), append([]ad.Value{t.input}, holders...)
	program := sync.OnceValue(func() *ad.Program { return ad.Compile(1, inputs, []ad.Value{y, jacobian}) })
	machines := &sync.Pool{New: func() any { return program().NewUnboundedMachine() }}
	solver := &ad.Foreign{
		Eval: func(x []float64, args [][]float64) {
			m := machines.Get().(*ad.Machine)
			defer machines.Put(m)
			solveOn(m, x, args)
		},
		// By the implicit function theorem.
		Pull: func(i int, args []ad.Value, x, bar ad.Value) ad.Value {
			if i == 0 {
				return num(0).Broadcast(n)
			}
			weights, there := ad.Input(n), slices.Concat([]ad.Value{x}, args[1:])
			parts := ad.Substitute([]ad.Value{jacobian, ad.Gradient(y.Mul(weights), inputs[i])[0]}, inputs, there)
			adjoint := solveSquare(parts[0].Transpose(), bar).Neg()
			return ad.Substitute(parts[1:], []ad.Value{weights}, []ad.Value{adjoint})[0]
		},
	}
	return solver.Apply(guess.Shape(), append([]ad.Value{guess}, captured...)...), nil
}

// solveOn takes a machine that gives the functions and their Jacobian. The first argument is the guess.
func solveOn(m *ad.Machine, x []float64, args [][]float64) {
	for i, arg := range args {
		copy(m.Input(i), arg)
	}
	system := numeric.System(func(x []float64) ([]float64, func([]float64)) {
		copy(m.Input(0), x)
		m.Run()
		factors, ok := factorLU(m.Output(1), len(x))
		if !ok {
			return m.Output(0), nil
		}
		return m.Output(0), func(b []float64) { factors.solve(b, 1) }
	})
	if copy(x, args[0]); !system.Solve(x) {
		for i := range x {
			x[i] = math.NaN()
		}
	}
}
