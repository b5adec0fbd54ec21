package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// Starts says where chains begin: at given values, and otherwise at random.
type Starts struct {
	// given keeps the random coordinates of the other parameters, and fromPrior draws them from their priors.
	given, fromPrior func() *startProgram
	state            []float64 // of the sites, NaN where none is given
}

// A startProgram maps random coordinates and further random numbers to a starting point.
type startProgram struct {
	*ad.Program
	uniforms int
}

// NewStarts returns starts that have the given values for some parameters, or for none.
func (s *Space) NewStarts(given map[string]Array) (*Starts, error) {
	values, state, err := s.givenValues(given)
	if err != nil {
		return nil, err
	}
	starts := &Starts{state: state, fromPrior: sync.OnceValue(func() *startProgram { return s.startProgram(values, true) })}
	if len(given) > 0 {
		starts.given = sync.OnceValue(func() *startProgram { return s.startProgram(values, false) })
	}
	return starts, nil
}

func (s *Space) startProgram(given []ad.Value, fromPrior bool) *startProgram {
	var uniforms []ad.Value
	noise := func(shape ...int) ad.Value {
		uniforms = append(uniforms, ad.Input(shape...))
		return uniforms[len(uniforms)-1]
	}
	to, free := slices.Clone(s.to), make([]ad.Value, len(s.to))
	for i, p := range s.problem.parameters {
		n := s.offsets[i+1] - s.offsets[i]
		if p.set.Discrete {
			free[i] = ad.Vector()
			continue
		}
		value := given[i]
		if !value.Valid() && fromPrior && p.dist != nil {
			value, _ = p.dist.Draw(noise, p.shape) // a prior that cannot be drawn from leaves it random
			if value.Valid() && value.DependsOn(valuesOf(s.summed())...) {
				value = ad.Value{}
			}
		}
		switch c := s.centred[p]; {
		case !value.Valid():
			free[i] = s.inputs[0].Part(s.offsets[i], n)
		case c != nil:
			to[i], free[i] = value, c.uncentre(p.value)
		default:
			to[i], free[i] = value, p.set.Unconstrain(p.value)
		}
	}
	point := ad.Substitute([]ad.Value{ad.Concat(free...)}, s.from, to)
	return &startProgram{ad.Compile(1, slices.Concat(s.inputs, uniforms), point), len(uniforms)}
}

type starter struct {
	starts   *Starts
	target   *Target
	machines map[*startProgram]*ad.Machine
}

// Start turns random coordinates x into a starting point, by putting in the given
// values, and if fromPrior is set by drawing the other parameters from their priors.
func (s *starter) Start(x []float64, fromPrior bool, rng *rand.Rand) {
	compile := s.starts.given
	if fromPrior {
		compile = s.starts.fromPrior
	}
	if compile == nil {
		return
	}
	program := compile()
	if s.machines[program] == nil {
		s.machines = map[*startProgram]*ad.Machine{program: program.NewMachine()}
	}
	m := s.machines[program]
	copy(m.Input(0), x)
	copy(m.Input(stateInput), s.target.firstState())
	for i := range program.uniforms {
		numbers := m.Input(len(s.target.space.inputs) + i)
		for k := range numbers {
			numbers[k] = uniform(rng)
		}
	}
	m.Run()
	copy(x, m.Output(0))
}

// Explain says why the density or its gradient is not finite at the point x.
func (t *Target) Explain(x []float64) error {
	s := t.space
	numbers := [][]float64{x, nil, nil, t.firstState()}
	const lead = "found no point to start from: "
	for i, p := range s.problem.parameters {
		if slices.ContainsFunc(x[s.offsets[i]:s.offsets[i+1]], notFinite) {
			return lang.Errorf(p.at, lead+"the value of %s is outside its support, or on the edge of it", p.name)
		}
	}
	values := s.free(termValues(s.terms)...)
	for i, result := range ad.Eval(s.inputs, numbers, values...) {
		if k := slices.IndexFunc(result, notFinite); k >= 0 {
			return lang.Errorf(s.terms[i].at, lead+"%s", s.terms[i].fault(k, result[k])).
				WithHelp("check that the priors allow values at which this is possible, or give a start with --init")
		}
	}
	for i, value := range values {
		gradient := ad.Eval(s.inputs, numbers, ad.Gradient(value, s.inputs[0])...)[0]
		if k := slices.IndexFunc(gradient, notFinite); k >= 0 {
			return lang.Errorf(s.terms[i].at, lead+"this has no finite derivative by %s", s.CoordinateName(k))
		}
	}
	return lang.Errorf(nil, lead+"the log density overflows")
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// fault describes element k of a term, whose value is x.
func (t *term) fault(k int, x float64) string {
	subject, state := "the density here", "not a number"
	var left lang.Node
	switch s := t.at.(type) {
	case *lang.Tilde:
		left = s.Left
	case *lang.Declare:
		left = s.Name
	case *lang.Target:
		subject = "the density from " + array(t.value).subject(s.Value, k)
	}
	if left != nil {
		subject = "the density of " + quoted(left)
		if x := t.left.Array; x.Loop() == t.value.Loop() && x.Size() == t.value.Size() {
			subject = "the density of " + t.left.subject(left, k)
		}
	}
	switch {
	case x < 0:
		state = "zero"
	case x > 0:
		state = "infinite"
	}
	return subject + " is " + state + " at every point tried"
}
