package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// An Arg is an argument as it was written. Name is empty if it is positional.
type Arg struct {
	Name string
	Value
}

// Noise returns fresh independent numbers, uniform on (0, 1), in the given shape and the caller's loop.
type Noise func(shape ...int) ad.Value

// An Env is what a call may need to know of the place where it stands.
type Env struct {
	Loop  *ad.Loop // the innermost loop that is being traced
	Noise Noise    // nil where random draws are not allowed
	// SkipMissing makes reductions of data use only the values that are not NaN.
	SkipMissing bool
	Statistic   StatisticFunc // may be nil
	// Steps, if set, returns the results of all comparisons and roundings that the model is written with, so far.
	Steps func() []ad.Value
	// Terms describes each argument of a design or an interaction. Without it they are plain numbers.
	Terms []Term
}

// A StatisticFunc is called where a function measures an array against a summary of one of its axes, as
// standardize, softmax and bspline do. It may record what compute returns, or replay that on new rows.
type StatisticFunc func(of Source, compute func() (ad.Value, error)) (ad.Value, error)

// A kind is what a slot accepts.
type kind uint8

const (
	anyArray    kind = iota
	elementwise      // a number, or an array shaped like the other elementwise arguments
	scalar
	vector
	vectors // one or more axes
	matrix
	square
	squares // square in its last two axes
	natural // a fixed whole number, 0 or more
	distribution
	distributions
	function
	anything
)

// A call holds an entry's arguments, sorted into its slots and checked against them.
type call struct {
	Env
	entry *Entry
	given []given
	// shape is the one that the elementwise arguments share.
	shape []int
	// resultShape is set once that is known, for the layout.
	resultShape []int
	// rule is the entry's, unless these arguments call for another.
	rule AxisRule
	// measured is the axis whose length the call returns, if it returns one.
	measured *Source
	// ownAxes are the last of the result, if the definition has described them on its way.
	ownAxes []Axis
	// summarised and levels are as in the Result.
	summarised *Source
	levels     []string
}

type given struct {
	Value
	param    *Param
	position int
}

// A Result is the value of a call, with what the call has done to the axes of its arguments.
type Result struct {
	Value
	Rule AxisRule
	Axes []Axis // of the array, or of the distribution's outcomes
	// Measures is set if the value is the length of an argument's axis.
	Measures *Source
	// Summarised is set if the value owes nothing to an argument but a statistic of one axis.
	Summarised *Source
	// Levels is set if the numbers are positions among these labels.
	Levels []string
}

// Call applies the entry.
func (e *Entry) Call(env Env, args []Arg) (Result, error) {
	c := &call{Env: env, entry: e, rule: e.Axes}
	if err := c.fill(args); err != nil {
		return Result{}, err
	}
	gaps := c.closeGaps()
	if err := c.check(); err != nil {
		return Result{}, err
	}
	v, err := e.define(c)
	if err != nil {
		return Result{}, err
	}
	for _, gap := range gaps {
		v.Array = ad.Where(gap, num(math.NaN()), v.Array)
	}
	if v.Dist != nil {
		v.Dist.Fixed = !slices.ContainsFunc(c.given, func(g given) bool { return !g.isFixed() })
	}
	return Result{v, c.rule, c.resultAxes(v), c.measured, c.summarised, c.levels}, nil
}

// Slots returns the slot that each argument fills. Only the names of the arguments count.
func (e *Entry) Slots(args []Arg) ([]*Param, error) {
	c, slots := &call{entry: e}, make([]*Param, len(args))
	if err := c.fill(args); err != nil {
		return nil, err
	}
	for _, g := range c.given {
		slots[g.position] = g.param
	}
	return slots, nil
}

// isFixed reports whether the data fixes a value.
func (v Value) isFixed() bool {
	if v.Dist != nil {
		return v.Dist.Fixed
	}
	return !slices.ContainsFunc(v.Dists, func(d *Dist) bool { return !d.Fixed }) &&
		(!v.Array.Valid() || v.Array.IsConst())
}

// closeGaps puts 1 for each missing value of the arguments that keep gaps, and returns where those were.
func (c *call) closeGaps() (gaps []ad.Value) {
	for i, g := range c.given {
		if c.SkipMissing && g.param.keepsGaps && g.Array.Valid() && slices.ContainsFunc(g.Array.Floats(), math.IsNaN) {
			gap := num(1).Sub(g.Array.Equal(g.Array))
			gaps = append(gaps, gap)
			c.given[i].Array = ad.Where(gap, num(1), g.Array)
		}
	}
	return gaps
}

// check holds the arguments against their slots, and finds the shape that the elementwise ones share.
func (c *call) check() error {
	shaped := Whole
	for _, g := range c.given {
		if err := c.checkKind(g); err != nil {
			return err
		}
		if g.param.kind == elementwise && g.Array.Rank() > 0 {
			if shaped != Whole && !slices.Equal(c.shape, g.Array.Shape()) {
				return clash(shaped, g.position)
			}
			shaped, c.shape = g.position, g.Array.Shape()
		}
		if d := g.param.domain; d != nil {
			if err := d.check(g.Array, g.position, "the "+g.param.Name+" of "+c.entry.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// fill gives named arguments their slots, and positional ones the slots that are left.
func (c *call) fill(args []Arg) error {
	e := c.entry
	usage := func(err *Error) error { return err.withHelp("it is called as %s", e.Signature()) }
	filled := make([]bool, len(e.Params))
	for i, arg := range args {
		if arg.Name == "" {
			continue
		}
		slot, param := e.slot(arg.Name)
		switch {
		case param == nil:
			return usage(errorf(i, "%s has no argument called %s", e.Name, arg.Name))
		case filled[slot]:
			return usage(errorf(i, "the %s of %s is given twice", e.Params[slot].Name, e.Name))
		}
		filled[slot], c.given = true, append(c.given, given{arg.Value, param, i})
	}
	slot := 0
	for i, arg := range args {
		if arg.Name != "" {
			continue
		}
		for slot < len(filled) && (e.Params[slot].NameOnly || filled[slot] && !e.Params[slot].Variadic) {
			slot++
		}
		if slot == len(filled) {
			return usage(errorf(i, "%s has no place for this argument", e.Name))
		}
		filled[slot], c.given = true, append(c.given, given{arg.Value, &e.Params[slot], i})
	}
	for slot, p := range e.Params {
		if !filled[slot] && !p.Optional {
			return usage(errorf(Whole, "%s needs its argument %s", e.Name, p.Name))
		}
	}
	return nil
}

func (e *Entry) slot(name string) (int, *Param) {
	for slot := range e.Params {
		p := &e.Params[slot]
		if p.Name == name {
			return slot, p
		}
		if i := slices.IndexFunc(p.Or, func(other Param) bool { return other.Name == name }); i >= 0 {
			return slot, &p.Or[i]
		}
	}
	return 0, nil
}

func (c *call) checkKind(g given) error {
	x, rank := g.Array, g.Array.Rank()
	isSquare := rank >= 2 && x.Shape()[rank-1] == x.Shape()[rank-2]
	fits, want := x.Valid(), "a number or an array"
	switch g.param.kind {
	case scalar:
		fits, want = fits && rank == 0, "a number"
	case vector:
		fits, want = rank == 1, "a vector"
	case vectors:
		fits, want = rank >= 1, "a vector or an array of vectors"
	case matrix:
		fits, want = rank == 2, "a matrix"
	case square:
		fits, want = rank == 2 && isSquare, "a square matrix"
	case squares:
		fits, want = isSquare, "a square matrix or an array of them"
	case natural:
		fits, want = fits && rank == 0, "a whole number, 0 or more, that the data fixes"
		if fits && (!x.IsSettled() || x.IsConst() && x.Loop() != nil && !isFixed(x)) {
			return ErrVaries
		}
		if fits {
			n, fixed := x.Float()
			fits = fixed && n >= 0 && n == math.Floor(n)
			if fits && n > ad.MaxSize {
				return errorf(g.position, "%v is too large: the limit on the size of an array is %d", n, ad.MaxSize)
			}
		}
	case distribution:
		fits, want = g.Dist != nil, "a distribution"
	case distributions:
		fits, want = len(g.Dists) > 0, "a list of distributions"
	case function:
		fits, want = g.Func != nil, "the name of a function"
	case anything:
		fits = true
	}
	if !fits {
		err := errorf(g.position, "the %s of %s must be %s", g.param.Name, c.entry.Name, want)
		err.NeedsArray = g.param.kind == anyArray || g.param.kind == elementwise
		return err
	}
	for _, d := range append([]*Dist{g.Dist}, g.Dists...) {
		if d != nil && d.Spins != nil && d.Spins.Unnormalised != nil {
			return errorf(g.position, "%v", d.Spins.Unnormalised)
		}
		if d != nil && d.Weights.Valid() && c.entry.Role != LogDensity {
			return errorf(g.position, "%s cannot take a weighted distribution", c.entry.Name).
				withHelp("put weighted around all else, on the right of the ~")
		}
		if d != nil && d.Improper && c.entry.Role != LogDensity {
			return errorf(g.position, "%s needs a proper distribution, and %s is none", c.entry.Name, d.Name)
		}
	}
	return nil
}

func isFixed(x ad.Value) bool {
	_, fixed := x.Float()
	return fixed
}

// all returns the arguments given under a name: several for a variadic slot.
func (c *call) all(name string) (found []given) {
	for _, g := range c.given {
		if g.param.Name == name {
			found = append(found, g)
		}
	}
	return found
}

// get returns the argument given under a name. If there is none, its Value is empty.
func (c *call) get(name string) given {
	if i := slices.IndexFunc(c.given, func(g given) bool { return g.param.Name == name }); i >= 0 {
		return c.given[i]
	}
	return given{position: Whole}
}

func (c *call) has(name string) bool       { return c.get(name).param != nil }
func (c *call) array(name string) ad.Value { return c.get(name).Array }

// int returns an argument of kind natural.
func (g given) int() int {
	n, _ := g.Array.Float()
	return int(n)
}
