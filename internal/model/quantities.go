package model

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// Quantities is a vector of values that are computed from each saved draw. It is immutable.
type Quantities struct {
	program *ad.Program
	// columns says where in a draw the program's first inputs are. The rest are random numbers.
	columns [][]int
	inputs  int
}

// Bytes returns the working memory of one evaluator.
func (q *Quantities) Bytes() int { return q.program.Bytes() }

// NewEvaluator returns a function, for one goroutine, that takes one to [ad.Lanes] draws. Its
// result lasts until its next call, and holds each value in every lane before the next value.
func (q *Quantities) NewEvaluator() func(draws [][]float64, rng *rand.Rand) []float64 {
	m := q.program.NewMachine()
	return func(draws [][]float64, rng *rand.Rand) []float64 {
		for i := range q.inputs {
			numbers := m.Input(i)
			for k := range numbers {
				if i < len(q.columns) {
					numbers[k] = draws[min(k%ad.Lanes, len(draws)-1)][q.columns[i][k/ad.Lanes]]
				} else {
					numbers[k] = uniform(rng)
				}
			}
		}
		m.Run()
		return m.Output(0)
	}
}

// A reading ties the inputs of a graph to the columns of saved draws, by name.
type reading struct {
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

// find returns the columns of the named elements, or else the first name that has none.
func (r *reading) find(names []string) (columns []int, absent string) {
	for _, name := range names {
		column, ok := r.columnOf[name]
		if !ok {
			return nil, name
		}
		columns = append(columns, column)
	}
	return columns, ""
}

// tie makes an input take the named elements of a parameter.
func (r *reading) tie(input ad.Value, param *parameter, names []string) {
	columns, absent := r.find(names)
	if absent == "" {
		r.inputs, r.columns = append(r.inputs, input), append(r.columns, columns)
		return
	}
	help := "the draws must come from this model and this data, with all its parameters saved"
	if strings.HasPrefix(param.name, "_") {
		help = "a name that starts with _ is not saved: rename it, and sample again"
	}
	r.lacking = append(r.lacking, lack{input, lang.Errorf(param.at, "the draws have no column %s", absent).WithHelp("%s", help)})
}

func (p *parameter) elementNames() []string {
	return saved{name: p.name, names: p.names, value: value{Value: array(p.value).Value, axes: p.axes}}.elementNames()
}

// newReading ties the parameters to draws with the given columns.
func (p *Problem) newReading(columns []string) (*reading, error) {
	r, counts := &reading{columnOf: positionsOf(columns)}, map[string]int{}
	for _, column := range columns {
		name, _, _ := strings.Cut(column, "[")
		counts[name]++
	}
	for _, param := range p.parameters {
		if n := counts[param.name]; n > param.value.Size() {
			return nil, lang.Errorf(param.at, "%s is %s, but the draws have %d columns for it", param.name, describeShape(param.shape, param.axes), n).
				WithHelp("the draws must come from this model and this data")
		}
		r.tie(param.value, param, param.elementNames())
	}
	return r, nil
}

// view returns a copy of the scopes below data. A saved value that rests on
// parameters which were not saved, or on the given random numbers, is read from the draws.
func (r *reading) view(s, data *scope, uniforms []ad.Value) *scope {
	if s == data {
		return s
	}
	unknown := slices.Clone(uniforms)
	for _, l := range r.lacking {
		unknown = append(unknown, l.input)
	}
	view := &scope{parent: r.view(s.parent, data, uniforms), sealed: true}
	for _, original := range s.variables {
		v := *original
		view.add(&v)
		if x := v.whole().Array; len(unknown) == 0 || v.parameter != nil || !x.Valid() || !x.DependsOn(unknown...) {
			continue
		}
		if columns, absent := r.find(saved{name: v.name, value: v.value}.elementNames()); absent == "" {
			v.value.Array = ad.Input(v.value.Array.Shape()...)
			r.inputs, r.columns = append(r.inputs, v.value.Array), append(r.columns, columns)
		}
	}
	return view
}

// compile refuses a vector that needs what the draws lack.
func (r *reading) compile(vector ad.Value, uniforms []ad.Value) (*Quantities, error) {
	for _, l := range r.lacking {
		if vector.DependsOn(l.input) {
			return nil, l.err
		}
	}
	inputs := slices.Concat(r.inputs, uniforms)
	return &Quantities{ad.Compile(ad.Lanes, inputs, []ad.Value{vector}), r.columns, len(inputs)}, nil
}

// checkNeeds refuses a read of a missing value that has not been imputed.
func (t *tracer) checkNeeds(help string) error {
	for _, n := range t.needs {
		i := slices.IndexFunc(t.imputations, func(m *imputation) bool { return m.variable == n.variable })
		for _, at := range n.positions {
			if i >= 0 {
				if _, imputed := slices.BinarySearch(t.imputations[i].positions, at); imputed {
					continue
				}
			}
			return lang.Errorf(n.at, "%s is missing, and is needed here", n.variable.element(int(at))).WithHelp("%s", help)
		}
	}
	return nil
}
