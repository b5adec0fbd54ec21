package density

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// Starts says where chains begin: at given values, and otherwise at random.
type Starts struct {
	space    *Space
	program  func() *startProgram
	anyGiven bool
	state    []float64 // of the discrete parameters, NaN where none is given
}

// A startProgram maps random coordinates to a starting point. After those of the space, its inputs
// are a margin, by which a draw from a prior must be likelier to replace them, and random numbers.
type startProgram struct {
	*ad.Program
	uniforms int
}

// NewStarts returns starts that have the given values for some parameters, or for none.
func (s *Space) NewStarts(given model.Point) (*Starts, error) {
	values, state, err := s.givenValues(given)
	if err != nil {
		return nil, err
	}
	if len(given) == 0 {
		return &Starts{s, s.randomStarts, false, state}, nil
	}
	return &Starts{s, sync.OnceValue(func() *startProgram { return s.startProgram(values) }), true, state}, nil
}

func (s *Space) startProgram(given []ad.Value) *startProgram {
	margin := ad.Input()
	var uniforms []ad.Value
	noise := func(shape ...int) ad.Value {
		uniforms = append(uniforms, ad.Input(shape...))
		return uniforms[len(uniforms)-1]
	}
	to, free := slices.Clone(s.to), make([]ad.Value, len(s.to))
	for i, p := range s.Model.Parameters {
		free[i] = s.freeOf(i)
		coordinates := p.Type.Unconstrain
		if c := s.centred[p]; c != nil {
			coordinates = c.uncentre
		}
		switch {
		case p.Type.Discrete || free[i].Size() == 0:
		case given[i].Valid():
			to[i], free[i] = given[i], coordinates(p.Value)
		case p.Prior != nil && s.centred[p] == nil:
			// A prior that cannot be drawn from leaves it random.
			if drawn, err := p.Prior.Draw(noise, p.Shape()); err == nil &&
				!drawn.DependsOn(model.Values(s.Summed())...) {
				free[i] = likelier(p, free[i], coordinates(drawn).Flat(), margin)
				to[i], _ = p.Type.Constrain(free[i], p.Shape())
			}
		}
	}
	point := ad.Substitute([]ad.Value{ad.Concat(free...)}, s.from, to)
	return &startProgram{ad.Compile(1, slices.Concat(s.inputs, []ad.Value{margin}, uniforms), point), len(uniforms)}
}

// likelier chooses between two sets of coordinates, element by element if the prior takes them so.
func likelier(p *model.Var, random, drawn, margin ad.Value) ad.Value {
	whole := func(each ad.Value) ad.Value {
		if p.Prior.Event > 0 || p.Type.Form != stdlib.Elements {
			return each.Sum()
		}
		return each.Flat()
	}
	density := func(free ad.Value) ad.Value {
		x, logJacobian := p.Type.Constrain(free, p.Shape())
		return whole(p.Prior.LogPDF(x, true)).Add(whole(logJacobian))
	}
	if p.Type.Form != stdlib.Elements || model.IsFiniteBound(p.Type.Lo) || model.IsFiniteBound(p.Type.Hi) {
		// These coordinates are logs, and a vague prior's would put a scale at 1e100, from where no chain comes back.
		const wild = 12
		margin = ad.Where(whole(ad.Scalar(wild).Less(drawn.Abs())), margin.Max(ad.Scalar(objection)), margin)
	}
	return ad.Where(density(random).Add(margin).Less(density(drawn)), drawn, random)
}

// objection is the log ratio of densities at which a prior objects to a random start.
const objection = 3

// A Searcher makes starts for a search, which has a density of its own and needs no target.
type Searcher interface {
	infer.Starter
	// Explain says why there is no density at a point.
	Explain(x []float64) error
}

// NewSearcher returns one for a plain space.
func (starts *Starts) NewSearcher() Searcher {
	t := &Target{space: starts.space}
	t.starter = &starter{starts: starts, target: t}
	return t
}

type starter struct {
	starts  *Starts
	target  *Target
	machine *ad.Machine
}

// Start turns random coordinates x into a starting point, by putting in the given values. Every other
// try heeds the priors too: in turn it is a draw from them, or takes only the parts of one that are far
// likelier than x. That follows a prior that is narrow or far from 0, but not the wild draws of a vague one.
func (s *starter) Start(x []float64, tries int, rng *rand.Rand) {
	margin := [...]float64{math.Inf(1), objection, math.Inf(1), math.Inf(-1)}[tries%4]
	if math.IsInf(margin, 1) && !s.starts.anyGiven {
		return
	}
	program, first := s.starts.program(), len(s.target.space.inputs)
	if s.machine == nil {
		s.machine = program.NewMachine()
	}
	copy(s.machine.Input(0), x)
	copy(s.machine.Input(stateInput), firstLane(s.target.state))
	s.machine.Input(first)[0] = margin
	for i := range program.uniforms {
		model.FillUniform(s.machine.Input(first+1+i), rng)
	}
	s.machine.Run()
	copy(x, s.machine.Output(0))
}
