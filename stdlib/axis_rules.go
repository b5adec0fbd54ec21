package stdlib

import "slices"

// An AxisRule says what an entry does to the axes of its arguments.
type AxisRule uint8

// The rules. The last axis is the one that a function of vectors works along.
const (
	noRule      AxisRule = iota
	Elementwise          // keeps all axes, and each element of the result reads one of each argument
	Normalises           // keeps all axes, and measures each element against a statistic of the others
	Accumulates          // keeps all axes, and each element builds on those before it
	Differences          // has an element for each step along the last axis
	Reorders             // moves the items of the last axis about
	Reduces              // sums up all axes, or the one that the call names
	Joins                // puts the first axes end to end
	Builds               // has a layout of its own
	Distributes          // returns a distribution, whose outcomes have the axes that its arguments span
)

// An Axis says where an axis of a result comes from. The zero value is an axis that owes nothing to the arguments.
type Axis struct {
	// From lists what decides its length.
	From []Source
	// Kept says that it is each of those itself, item for item, so that labels follow it.
	Kept bool
	// Starts is set if it has those end to end, and says where the items of each begin.
	Starts []int
	// Labels and Bases have the name and the spline of each item, if the call has made any.
	Labels []string
	Bases  []*Basis
}

// A Source is an axis of the argument at a position, or with AsSize the argument itself.
type Source struct{ Arg, Axis int }

// AsSize stands for the axis of a Source that is a number, and gives a length.
const AsSize = -1

func (g given) keptAxis(axis int) Axis { return Axis{From: []Source{{g.position, axis}}, Kept: true} }

func (g given) derivedAxis(axis int) Axis { return Axis{From: []Source{{g.position, axis}}} }

func (g given) keptAxes() []Axis {
	axes := make([]Axis, len(g.Shape()))
	for i := range axes {
		axes[i] = g.keptAxis(i)
	}
	return axes
}

// Shape returns that of an array, of a distribution's outcomes, or of the widest of several distributions.
func (v Value) Shape() []int {
	shape := v.Array.Shape()
	if v.Dist != nil {
		shape = v.Dist.Shape
	}
	for _, d := range v.Dists {
		shape = widerOf(shape, d.Shape)
	}
	return shape
}

// resultAxes applies the rule of the call.
func (c *call) resultAxes(result Value) []Axis {
	x := c.get("x")
	switch c.rule {
	case Elementwise:
		return c.sharedAxes(result.Shape())
	case Normalises, Accumulates:
		return x.keptAxes()
	case Differences, Reorders:
		axes := x.keptAxes()
		axes[len(axes)-1].Kept = false
		return axes
	case Reduces:
		return c.reducedAxes()
	case Joins:
		return c.joinedAxes(0, result.Array.Rank())
	case Distributes:
		return c.distributionAxes(result.Dist)
	}
	c.resultShape = result.Shape()
	return c.entry.layout(c)
}

// sharedAxes keeps the axes of each argument that has those of the result. An outcome under a density may have more.
func (c *call) sharedAxes(shape []int) []Axis {
	axes := make([]Axis, len(shape))
	for _, g := range c.given {
		own := g.Shape()
		if g.position == Whole || len(own) < len(shape) || !slices.Equal(own[:len(shape)], shape) {
			continue
		}
		for i := range axes {
			axes[i].keep(g, i)
		}
	}
	return axes
}

func (a *Axis) keep(g given, axis int) {
	a.From, a.Kept = append(a.From, Source{g.position, axis}), true
}

// reducedAxes ends with the axes of the levels of a quantile.
func (c *call) reducedAxes() (axes []Axis) {
	if c.has("axis") {
		axis := c.get("axis").int()
		axes = slices.Delete(c.get("x").keptAxes(), axis-1, axis)
	}
	return append(axes, c.get("p").keptAxes()...)
}

// joinedAxes is for arrays that are joined along one axis, and share the others.
func (c *call) joinedAxes(along, rank int) []Axis {
	axes, start := make([]Axis, rank), 0
	for _, part := range c.all("x") {
		length := 1
		for i := range part.Array.Rank() {
			if i == along {
				axes[i].From = append(axes[i].From, Source{part.position, i})
				axes[i].Starts, length = append(axes[i].Starts, start), part.Array.Shape()[i]
			} else {
				axes[i].keep(part, i)
			}
		}
		start += length
	}
	return axes
}

// distributionAxes matches the leading axes of each argument with those of the outcomes, and its last with theirs.
func (c *call) distributionAxes(d *Dist) []Axis {
	axes, batch := make([]Axis, len(d.Shape)), len(d.Shape)-d.Event
	for _, g := range c.given {
		shape := g.Shape()
		if g.position == Whole || len(shape) == 0 {
			continue
		}
		own := g.boundAxes(d)
		if d.hidden != nil && g.param.kind == squares {
			own = d.hidden.axes()
		}
		for i := 0; i < len(shape)-own && i < len(axes); i++ {
			if shape[i] == d.Shape[i] {
				axes[i].keep(g, i)
			}
		}
		// The arguments of a series belong to its states, and not to its steps.
		if last := len(shape) - 1; own > 0 && (!d.Sequential || g.Dists != nil) {
			for i := max(batch, len(axes)-own); i < len(axes); i++ {
				if shape[last] == d.Shape[i] {
					axes[i].keep(g, last)
				}
			}
		}
	}
	return axes
}

// boundAxes returns how many of an argument's last axes belong together in the distribution d.
func (g given) boundAxes(d *Dist) int {
	switch {
	case g.Dist != nil:
		return g.Dist.Event
	case g.Dists != nil:
		return g.Dists[0].Event
	case g.param.kind == vectors:
		return 1
	case g.param.kind == squares:
		return 2
	case g.param.kind == anyArray:
		return min(d.Event, 1)
	}
	return 0
}

// The functions below are the layouts of entries that follow the rule Builds.

func noAxes(*call) []Axis { return nil }

// axesOf keeps all axes of the named argument.
func axesOf(name string) func(*call) []Axis {
	return func(c *call) []Axis { return c.get(name).keptAxes() }
}

// sizedAxes has an axis for each argument in the slot n, and then those of the named argument, if there is one.
func sizedAxes(name string) func(*call) []Axis {
	return func(c *call) (axes []Axis) {
		for _, n := range c.all("n") {
			axes = append(axes, n.keptAxis(AsSize))
		}
		return append(axes, c.get(name).keptAxes()...)
	}
}

func squareOf(axis Axis) []Axis { return []Axis{axis, axis} }

func transposedAxes(c *call) []Axis {
	axes := c.get("A").keptAxes()
	slices.Reverse(axes[len(axes)-2:])
	return axes
}

// solvedAxes is for the x with A @ x = b, which has the columns of A where b has its rows.
func solvedAxes(matrix string) func(*call) []Axis {
	return func(c *call) []Axis {
		axes := c.get("b").keptAxes()
		axes[0] = c.get(matrix).keptAxis(1)
		return axes
	}
}

func diagonalAxes(c *call) []Axis {
	x := c.get("x")
	if x.Array.Rank() == 2 {
		return []Axis{x.keptAxis(0)}
	}
	return squareOf(x.keptAxis(0))
}

func kroneckerAxes(c *call) []Axis {
	a, b := c.get("A").position, c.get("B").position
	return []Axis{{From: []Source{{a, 0}, {b, 0}}}, {From: []Source{{a, 1}, {b, 1}}}}
}

func covarianceAxes(c *call) []Axis {
	if c.has("to") {
		return []Axis{c.get("x").keptAxis(0), c.get("to").keptAxis(0)}
	}
	return squareOf(c.get("x").keptAxis(0))
}

func solutionAxes(c *call) []Axis {
	return append(c.get("times").keptAxes(), c.get("y0").keptAxes()...)
}
