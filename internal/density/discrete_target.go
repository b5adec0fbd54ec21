package density

import (
	"slices"
	"strings"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A discreteState describes the elements of that state.
type discreteState struct {
	lo, hi, step []float64
	conditionals func() *conditionals
}

// addToState gives a discrete parameter its part of the state, and returns that.
func (s *Space) addToState(param *model.Var) (ad.Value, error) {
	if d := param.Prior; d != nil && d.Event > 0 && d.Spins == nil {
		return ad.Value{}, lang.Errorf(param.At,
			"the counts in %s must keep their total, and mcl changes discrete values one at a time", param.Name).
			WithHelp("give each item a categorical label, and count the labels")
	}
	own, first := supportOf(s.Model, param), len(s.state.lo)
	s.state.lo, s.state.hi = append(s.state.lo, own.lo...), append(s.state.hi, own.hi...)
	s.state.step = append(s.state.step, slices.Repeat([]float64{own.step}, len(own.lo))...)
	return s.inputs[stateInput].Part(first, param.Shape()...), nil
}

// conditionals is the log density as a sum of factors, one for each set of elements that some summand reads.
type conditionals struct {
	program *ad.Program
	factors [][]int32 // for each element, those that read it
	groups  [][]int
}

func (s *Space) newConditionals() *conditionals {
	terms := s.Free(model.LogDensities(s.terms)...)
	d := ad.NewDependence(terms, s.inputs[stateInput:])
	var parts []ad.Value
	var members [][]int32
	var owners [][]int32
	factorOf := map[ad.ElementSet]int32{}
	for _, term := range terms {
		for _, summand := range d.Summands(term) {
			var taken, own []int32
			for i, set := range summand.Reads {
				if set == ad.Nothing {
					continue
				}
				if _, known := factorOf[set]; !known {
					factorOf[set], members = int32(len(members)), append(members, d.Members(set))
				}
				taken, own = append(taken, int32(i)), append(own, factorOf[set])
			}
			parts, owners = append(parts, summand.Pick(nil, taken, len(taken))), append(owners, own)
		}
	}
	// Counting each impossible summand as a huge loss lets a chain that starts outside the support work its way in.
	const impossible = -1e100
	all := ad.Concat(parts...)
	all = ad.Where(all.Abs().Less(ad.Scalar(-impossible)), all, ad.Scalar(impossible))
	c := &conditionals{
		program: ad.Compile(ad.Lanes, s.inputs, []ad.Value{all.Scatter(slices.Concat(owners...), len(members))}),
		factors: make([][]int32, len(s.state.lo)),
	}
	for factor, list := range members {
		for _, element := range list {
			c.factors[element] = append(c.factors[element], int32(factor))
		}
	}
	if _, dense := factorOf[ad.Everything]; !dense {
		c.colour(len(members))
		return c
	}
	for element := range c.factors {
		c.groups = append(c.groups, []int{element})
	}
	return c
}

// colour puts each element in the first group with which it shares no factor (Gonzalez et al.
// 2011, "Parallel Gibbs sampling").
func (c *conditionals) colour(factors int) {
	used := make([][]int, factors) // by factor: the groups of its elements so far
	var barred []int               // by group: one more than the last element that could not join it
	for element, own := range c.factors {
		for _, factor := range own {
			for _, group := range used[factor] {
				barred[group] = element + 1
			}
		}
		group := slices.IndexFunc(barred, func(last int) bool { return last <= element })
		if group < 0 {
			group, barred, c.groups = len(barred), append(barred, 0), append(c.groups, nil)
		}
		c.groups[group] = append(c.groups[group], element)
		for _, factor := range own {
			used[factor] = append(used[factor], group)
		}
	}
}

// needsDiscreteTarget reports whether gradients alone cannot sample the space: it has discrete
// parameters that are not summed out, or has nothing but those that are.
func (s *Space) needsDiscreteTarget() bool {
	return len(s.state.lo) > 0 || s.dim == 0 && len(s.Written.Parameters) > 0
}

// Summed returns the parameters that are summed out.
func (s *Space) Summed() []*model.Var {
	return slices.DeleteFunc(s.Written.Discrete(), func(param *model.Var) bool {
		return slices.Contains(s.Model.Parameters, param)
	})
}

// DescribeElimination says, in a clause for each, which parameters are summed or integrated out, and which discrete
// ones are left for a chain to visit.
func (s *Space) DescribeElimination() (clauses []string) {
	describe := func(how string, parameters []*model.Var) {
		if names := model.Names(parameters); names != nil {
			clauses = append(clauses, how+strings.Join(names, ", "))
		}
	}
	describe("summing out ", s.Summed())
	describe("integrating out ", s.Integrated())
	describe("Gibbs steps for ", s.Model.Discrete())
	return clauses
}

// A DiscreteTarget is a target whose density also depends on a state of whole numbers, its elements.
type DiscreteTarget struct {
	*Target
	machine func() *ad.Machine
}

func (t *Target) discrete() *DiscreteTarget {
	newMachine := func() *ad.Machine { return t.space.state.conditionals().program.NewUnboundedMachine() }
	return &DiscreteTarget{t, sync.OnceValue(newMachine)}
}

// State returns the memory from which the other methods read the elements.
func (t *DiscreteTarget) State() []float64 { return t.state }

// Support returns the values that a element may take: lo, lo+step, ..., hi.
func (t *DiscreteTarget) Support(element int) (lo, hi, step float64) {
	s := &t.space.state
	return s.lo[element], s.hi[element], s.step[element]
}

// Initial returns the value that a element was given to start from, or NaN.
func (t *DiscreteTarget) Initial(element int) float64 { return t.survey.given.state[element] }

// Groups divides the elements into groups whose members are independent, given all else.
func (t *DiscreteTarget) Groups() [][]int { return t.space.state.conditionals().groups }

// Conditionals computes for each element of a group the part of the log density that depends on it.
func (t *DiscreteTarget) Conditionals(x []float64, group []int, logp []float64) {
	m, factors := t.machine(), t.space.state.conditionals().factors
	t.load(m, x)
	m.Run()
	values := m.Output(0)
	for i, element := range group {
		var total [ad.Lanes]float64
		for _, factor := range factors[element] {
			for l, value := range (*[ad.Lanes]float64)(values[factor*ad.Lanes:]) {
				total[l] += value
			}
		}
		copy(logp[i*ad.Lanes:], total[:])
	}
}
