package density

import (
	"math"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// givenValues are those that the user wants to start from.
type givenValues struct {
	// values has an entry for each of a space's parameters, which is not Valid if none is given.
	values []ad.Value
	// state has the discrete elements, which are NaN if not given.
	state []float64
}

// readGiven checks a point against the model as it is written.
func (s *Space) readGiven(point model.Point) (given givenValues, err error) {
	all, err := s.Written.ValuesAt(point)
	if err != nil {
		return given, err
	}
	for _, p := range s.Model.Parameters {
		value := all[slices.Index(s.Written.Parameters, p)]
		given.values = append(given.values, value)
		if !value.Valid() {
			value = ad.Scalar(math.NaN()).Broadcast(p.Shape()...)
		}
		if p.Type.Discrete {
			given.state = append(given.state, value.Floats()...)
		}
	}
	return given, nil
}

// overlay returns a function that puts the given values into a point of a plain space, or nil if there are none.
// It is safe for concurrent use.
func (s *Space) overlay(given givenValues, state []float64) func(x []float64) {
	to, free, anyGiven := slices.Clone(s.to), make([]ad.Value, len(s.Model.Parameters)), false
	for i, p := range s.Model.Parameters {
		free[i] = s.freeOf(i)
		if given.values[i].Valid() && free[i].Size() > 0 {
			to[i], free[i], anyGiven = given.values[i], s.charts.of(p).Unconstrain(p.Value), true
		}
	}
	if !anyGiven {
		return nil
	}
	machine := ad.Compile(1, s.inputs, ad.Substitute([]ad.Value{ad.Concat(free...)}, s.from, to)).NewMachine()
	copy(machine.Input(stateInput), state)
	var inUse sync.Mutex
	return func(x []float64) {
		inUse.Lock()
		defer inUse.Unlock()
		copy(machine.Input(0), x)
		machine.Run()
		copy(x, machine.Output(0))
	}
}

// someState returns discrete values for a search to hold: those that are given, and otherwise a mixture of small ones.
func (s *Space) someState(given givenValues) []float64 {
	state := slices.Clone(given.state)
	for i, value := range state {
		lo, hi, step := s.state.lo[i], s.state.hi[i], s.state.step[i]
		switch count := (hi-lo)/step + 1; {
		case !math.IsNaN(value):
		case model.NotFinite(count):
			state[i] = min(max(1, lo), hi)
		default:
			_, share := math.Modf(0.5 + math.Phi*float64(i))
			state[i] = lo + step*math.Floor(share*count)
		}
	}
	return state
}
