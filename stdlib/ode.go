package stdlib

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func varies(x ad.Value) bool { return x.Valid() && (x.Loop() != nil || !x.IsSettled()) }

func defineODE(c *call) (ad.Value, error) {
	jumpAt, jumpBy, err := c.jumps()
	if err != nil {
		return ad.Value{}, err
	}
	if slices.ContainsFunc(c.given, func(g given) bool { return varies(g.Array) }) {
		return c.linearODE(jumpAt, jumpBy)
	}
	if jumpAt.Size() > 0 && c.Loop == nil { // the solver would have to start again after each
		if path, err := c.linearODE(jumpAt, jumpBy); err == nil {
			return path, nil
		}
	}
	options, err := c.odeOptions()
	if err != nil {
		return ad.Value{}, err
	}
	times, timesErr := c.timesFrom("times", options.Start)
	jumpTimes, jumpsErr := c.timesFrom("jump_at", options.Start)
	if err := cmp.Or(timesErr, jumpsErr); err != nil {
		return ad.Value{}, err
	}
	y0 := c.array("y0")
	shape := append([]int{len(times)}, y0.Shape()...)
	if sizeOf(shape...) == 0 {
		return num(0).Broadcast(shape...), nil
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(times)))
	path, err := c.solveThrough(sorted, mergeJumps(jumpTimes, jumpBy), options)
	if errors.Is(err, ad.ErrTooManyStops) {
		return ad.Value{}, errorf(Whole, "the slope of this ode jumps or turns at more than %d times", ad.MostStops)
	}
	if err != nil {
		return ad.Value{}, err
	}
	n := y0.Size()
	if i := slices.IndexFunc(path.Floats(), math.IsNaN); i >= 0 {
		return ad.Value{}, errorf(Whole, "ode cannot follow the solution as far as time %v", sorted[i/n]).
			withHelp("it may grow without bound, its slope may be NaN, or rtol and atol may be too small")
	}
	return path.Take(func(i int) int {
		row, _ := slices.BinarySearch(sorted, times[i/n])
		return row*n + i%n
	}, shape...), nil
}

// jumps returns a vector of their times, and a matrix with a row for each. Both are empty if there are none.
func (c *call) jumps() (at, by ad.Value, err error) {
	y0 := c.array("y0")
	if c.has("jump_at") != c.has("jump_by") {
		return at, by, errorf(Whole, "jump_at and jump_by go together: the times, and what is added to the state at each")
	}
	if !c.has("jump_at") {
		return ad.Vector(), ad.Vector().Reshape(0, y0.Size()), nil
	}
	at, by = c.array("jump_at"), c.array("jump_by")
	shape := slices.Concat(at.Shape(), y0.Shape())
	switch {
	case at.Rank() > 1:
		return at, by, c.unfit("jump_at", "be a number or a vector")
	case !slices.Equal(by.Shape(), shape) && (by.Rank() > 0 || y0.Size() > 1) && by.Size()+at.Size() > 0:
		return at, by, c.unfit("jump_by", "have a change of the whole state for each of jump_at, and so be %s, but is %s",
			shapeInWords(num(0).Broadcast(shape...)), shapeInWords(by)).
			withHelp("for doses into the first of two compartments, write columns(doses, 0)")
	case by.Rank() == 0:
		by = by.Broadcast(shape...)
	}
	return at.Reshape(at.Size()), by.Reshape(at.Size(), y0.Size()), nil
}

func (c *call) odeOptions() (ad.ODEOptions, error) {
	options := ad.ODEOptions{Relative: 1e-6}
	fields := []*float64{&options.Start, &options.Relative, &options.Absolute}
	for i, name := range []string{"t0", "rtol", "atol"} {
		if c.has(name) {
			value, err := c.data(name)
			if err != nil {
				return options, err
			}
			*fields[i] = value[0]
		}
	}
	return options, nil
}

// timesFrom returns those of an argument, which must not precede the start.
func (c *call) timesFrom(name string, start float64) ([]float64, error) {
	if !c.has(name) {
		return nil, nil
	}
	times, err := c.data(name)
	if i := slices.IndexFunc(times, func(t float64) bool { return t < start }); i >= 0 {
		need := fmt.Sprintf("the times of ode must not precede t0, which is %v", start)
		return nil, &DomainError{c.get(name).position, i, times[i], need}
	}
	return times, err
}

// A jump is a sudden change of the state.
type jump struct {
	at float64
	by ad.Value
}

// mergeJumps returns them in order, with those at one time as one, and without those that the data makes 0.
func mergeJumps(times []float64, by ad.Value) (jumps []jump) {
	var all []jump
	for k, t := range times {
		if x, isFixed := by.Row(k).Float(); !isFixed || x != 0 {
			all = append(all, jump{t, by.Row(k)})
		}
	}
	slices.SortStableFunc(all, func(a, b jump) int { return cmp.Compare(a.at, b.at) })
	for _, j := range all {
		if last := len(jumps) - 1; last >= 0 && jumps[last].at == j.at {
			jumps[last].by = jumps[last].by.Add(j.by)
		} else {
			jumps = append(jumps, j)
		}
	}
	return jumps
}

// solveThrough returns the states at some rising times, as one vector. It starts afresh after each jump.
func (c *call) solveThrough(times []float64, jumps []jump, options ad.ODEOptions) (ad.Value, error) {
	y := c.array("y0").Flat()
	var parts []ad.Value
	for _, j := range append(jumps, jump{at: math.Inf(1)}) {
		before, _ := slices.BinarySearchFunc(times, j.at, func(t, at float64) int { return cmp.Or(cmp.Compare(t, at), -1) })
		stops := slices.Clone(times[:before])
		if before < len(times) && !slices.Contains(stops, j.at) {
			stops = append(stops, j.at)
		}
		path := y.Reshape(1, y.Size())
		if stops[len(stops)-1] > options.Start {
			var err error
			if path, err = ad.ODE(c.slope, y, stops, options); err != nil {
				return ad.Value{}, err
			}
		}
		parts, times = append(parts, path.Part(0, before*y.Size())), times[before:]
		if len(times) == 0 {
			break
		}
		y, options.Start = path.Row(len(stops)-1).Add(j.by), j.at
	}
	return ad.Concat(parts...), nil
}

func (c *call) slope(t, y ad.Value) (ad.Value, error) {
	y0 := c.array("y0")
	slope, err := c.apply(t, y.Reshape(y0.Shape()...))
	switch {
	case err != nil:
		return slope, err
	case varies(slope):
		return slope, ErrVaries
	case !slices.Equal(slope.Shape(), y0.Shape()) && max(slope.Size(), y0.Size()) > min(slope.Size(), 1):
		return slope, c.unfit("f", "return a slope of the same shape as y0, which is %s, but returns %s",
			shapeInWords(y0), shapeInWords(slope))
	}
	return slope, nil
}
