package model

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/lang"
)

// A Reading ties the inputs of graphs to the columns of saved draws, by name.
type Reading struct {
	columnOf map[string]int
	inputs   []ad.Value
	columns  [][]int
	// lacking has, for each input that the draws cannot supply, the reason.
	lacking []lack
}

type lack struct {
	input ad.Value
	err   error
}

// NewReading ties the parameters of a model to draws with the given columns.
func NewReading(m *Model, columns []string) (*Reading, error) {
	schema, counts := Schema(m.Saved).For(columns), map[string]int{}
	for _, v := range schema.Vars() {
		counts[v.Name] += v.Len()
	}
	r := &Reading{columnOf: PositionsOf(schema.Names())}
	for _, p := range m.Parameters {
		if n := counts[p.Name]; n > p.Size() && p.Fills == nil {
			return nil, lang.Errorf(p.At, "%s is %s, but the draws have %d columns for it", p.Name, p.Describe(), n).
				WithHelp("the draws must come from this model and this data")
		}
		r.tie(p)
	}
	return r, nil
}

// find returns the columns of a variable's elements, or else the name of the first that has none.
func (r *Reading) find(v *Var) (columns []int, absent string) {
	for _, name := range v.ElementNames() {
		column, ok := r.columnOf[name]
		if !ok {
			return nil, name
		}
		columns = append(columns, column)
	}
	return columns, ""
}

func (r *Reading) tie(p *Var) {
	columns, absent := r.find(p)
	if absent == "" {
		r.inputs, r.columns = append(r.inputs, p.Value), append(r.columns, columns)
		return
	}
	help := "the draws must come from this model and this data, with all its parameters saved"
	if IsHidden(p.Name) {
		help = "a name that starts with _ is not saved: rename it, and sample again"
	}
	r.lacking = append(r.lacking, lack{
		p.Value, lang.Errorf(p.At, "the draws have no column %s", absent).WithHelp("%s", help),
	})
}

// Lacking returns the parameters among some that the draws cannot supply.
func (r *Reading) Lacking(parameters []*Var) []*Var {
	return Where(parameters, func(p *Var) bool {
		_, absent := r.find(p)
		return absent != ""
	})
}

// StandIns returns an input, tied to its own columns, for each saved value that rests on any of the unknown inputs.
func (r *Reading) StandIns(saved []*Var, unknown []ad.Value) map[string]ad.Value {
	standIns := map[string]ad.Value{}
	for _, v := range saved {
		if len(unknown) == 0 || v.Role == Parameter || v.Fills != nil || !v.Value.DependsOn(unknown...) {
			continue
		}
		if columns, absent := r.find(v); absent == "" {
			standIns[v.Name] = ad.Input(v.Shape()...)
			r.inputs, r.columns = append(r.inputs, standIns[v.Name]), append(r.columns, columns)
		}
	}
	return standIns
}

// Compile refuses a vector that needs what the draws lack. The uniforms are its inputs for random numbers.
func (r *Reading) Compile(vector ad.Value, uniforms []ad.Value) (*Quantities, error) {
	for _, l := range r.lacking {
		if vector.DependsOn(l.input) {
			return nil, l.err
		}
	}
	inputs := slices.Concat(r.inputs, uniforms)
	return &Quantities{ad.Compile(ad.Lanes, inputs, []ad.Value{vector}), r.columns, len(inputs)}, nil
}

// Quantities is a vector of values that are computed from each saved draw. It is immutable.
type Quantities struct {
	program *ad.Program
	// columns says where in a draw the program's first inputs are. The rest are random numbers.
	columns [][]int
	inputs  int
}

// IsRandom reports whether they read any random numbers.
func (q *Quantities) IsRandom() bool { return q.inputs > len(q.columns) }

// Workers returns how many evaluators to run on so many threads and batches, within the limit on memory.
func (q *Quantities) Workers(ctx context.Context, threads, batches int) (int, error) {
	return memory.Workers(min(threads, batches), q.program.Bytes(), memory.Limit(ctx))
}

// An Evaluator takes one to [ad.Lanes] draws. Its result lasts until its next call,
// and holds each value in every lane before the next value. It serves one goroutine.
type Evaluator func(draws [][]float64, rng *rand.Rand) []float64

// NewEvaluator returns one with memory of its own.
func (q *Quantities) NewEvaluator() Evaluator {
	m := q.program.NewMachine()
	return func(draws [][]float64, rng *rand.Rand) []float64 {
		for i, columns := range q.columns {
			numbers := m.Input(i)
			for k := range numbers {
				numbers[k] = draws[min(k%ad.Lanes, len(draws)-1)][columns[k/ad.Lanes]]
			}
		}
		for i := len(q.columns); i < q.inputs; i++ {
			FillUniform(m.Input(i), rng)
		}
		m.Run()
		return m.Output(0)
	}
}
