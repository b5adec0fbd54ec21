package model

import (
	"math"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// stateInput is the position, among a space's inputs, of the discrete values that are not summed out.
const stateInput = 3

// sites describes the elements of that state.
type sites struct {
	lo, hi, step []float64
	conditionals func() *conditionals
}

// addSites gives a discrete parameter its part of the state, and returns that.
func (s *Space) addSites(param *parameter) (ad.Value, error) {
	if d := param.dist; d != nil && d.Event > 0 && d.Spins == nil {
		return ad.Value{}, lang.Errorf(param.at, "the counts in %s must keep their total, and mcl changes discrete values one at a time", param.name).
			WithHelp("give each item a categorical label, and count the labels")
	}
	own, first := s.problem.supportOf(param), len(s.sites.lo)
	s.sites.lo, s.sites.hi = append(s.sites.lo, own.lo...), append(s.sites.hi, own.hi...)
	s.sites.step = append(s.sites.step, slices.Repeat([]float64{own.step}, len(own.lo))...)
	return s.inputs[stateInput].Part(first, param.shape...), nil
}

// conditionals is the log density as a sum of factors, one for each set of sites that some summand reads.
type conditionals struct {
	program *ad.Program
	factors [][]int32 // for each site, those that read it
	groups  [][]int
}

func (s *Space) newConditionals() *conditionals {
	terms := s.free(termValues(s.terms)...)
	d := ad.NewDependence(terms, s.inputs[stateInput:])
	var parts []ad.Value
	var members [][]int32
	var owners [][]int32
	factorOf := map[ad.Set]int32{}
	for _, term := range terms {
		for _, summand := range d.Summands(term) {
			var elements, own []int32
			for i, set := range summand.Reads {
				if set == ad.Nothing {
					continue
				}
				if _, known := factorOf[set]; !known {
					factorOf[set], members = int32(len(members)), append(members, d.Members(set))
				}
				elements, own = append(elements, int32(i)), append(own, factorOf[set])
			}
			parts, owners = append(parts, summand.Pick(nil, elements, len(elements))), append(owners, own)
		}
	}
	// Counting each impossible summand as a huge loss lets a chain that starts outside the support work its way in.
	const impossible = -1e100
	all := ad.Concat(parts...)
	all = ad.Where(all.Abs().Less(ad.Scalar(-impossible)), all, ad.Scalar(impossible))
	c := &conditionals{
		program: ad.Compile(ad.Lanes, s.inputs, []ad.Value{all.Scatter(slices.Concat(owners...), len(members))}),
		factors: make([][]int32, len(s.sites.lo)),
	}
	for factor, list := range members {
		for _, site := range list {
			c.factors[site] = append(c.factors[site], int32(factor))
		}
	}
	if _, dense := factorOf[ad.Everything]; !dense {
		c.colour(len(members))
		return c
	}
	for site := range c.factors {
		c.groups = append(c.groups, []int{site})
	}
	return c
}

// colour puts each site in the first group with which it shares no factor (Gonzalez et al. 2011, "Parallel Gibbs sampling").
func (c *conditionals) colour(factors int) {
	used := make([][]int, factors) // by factor: the groups of its sites so far
	var barred []int               // by group: one more than the last site that could not join it
	for site, own := range c.factors {
		for _, factor := range own {
			for _, group := range used[factor] {
				barred[group] = site + 1
			}
		}
		group := slices.IndexFunc(barred, func(last int) bool { return last <= site })
		if group < 0 {
			group, barred, c.groups = len(barred), append(barred, 0), append(c.groups, nil)
		}
		c.groups[group] = append(c.groups[group], site)
		for _, factor := range own {
			used[factor] = append(used[factor], group)
		}
	}
}

// NeedsDiscreteTarget reports whether gradients alone cannot sample the space: it has discrete
// parameters that are not summed out, or has nothing but those that are.
func (s *Space) NeedsDiscreteTarget() bool {
	return len(s.sites.lo) > 0 || s.dim == 0 && len(s.written.parameters) > 0
}

// summed returns the parameters that are summed out.
func (s *Space) summed() []*parameter {
	return slices.DeleteFunc(s.written.discreteParameters(), func(param *parameter) bool { return slices.Contains(s.problem.parameters, param) })
}

// DiscreteParameters names those that are summed out, and those that a chain must visit.
func (s *Space) DiscreteParameters() (summed, visited []string) {
	for _, param := range s.summed() {
		summed = append(summed, param.name)
	}
	for _, param := range s.problem.discreteParameters() {
		visited = append(visited, param.name)
	}
	return summed, visited
}

// A DiscreteTarget is a target whose density also depends on a state of whole numbers, its sites.
type DiscreteTarget struct {
	*Target
	machine func() *ad.Machine
}

// NewDiscreteTarget returns a target of its own for one worker.
func (s *Space) NewDiscreteTarget(starts *Starts) *DiscreteTarget {
	return &DiscreteTarget{s.NewTarget(starts), sync.OnceValue(func() *ad.Machine { return s.sites.conditionals().program.NewUnboundedMachine() })}
}

// State returns the memory from which the other methods read the sites.
func (t *DiscreteTarget) State() []float64 { return t.state }

// Support returns the values that a site may take: lo, lo+step, ..., hi.
func (t *DiscreteTarget) Support(site int) (lo, hi, step float64) {
	s := &t.space.sites
	return s.lo[site], s.hi[site], s.step[site]
}

// Initial returns the value that a site was given to start from, or NaN.
func (t *DiscreteTarget) Initial(site int) float64 { return t.starts.state[site] }

// Groups divides the sites into groups whose members are independent, given all else.
func (t *DiscreteTarget) Groups() [][]int { return t.space.sites.conditionals().groups }

// Conditionals computes for each site of a group the part of the log density that depends on it.
func (t *DiscreteTarget) Conditionals(x []float64, group []int, logp []float64) {
	m, factors := t.machine(), t.space.sites.conditionals().factors
	t.load(m, x)
	m.Run()
	values := m.Output(0)
	for i, site := range group {
		var total [ad.Lanes]float64
		for _, factor := range factors[site] {
			for l, value := range (*[ad.Lanes]float64)(values[factor*ad.Lanes:]) {
				total[l] += value
			}
		}
		copy(logp[i*ad.Lanes:], total[:])
	}
}

// givenValues checks a point against the model as it is written. It returns the values
// for the space's own parameters, and those of its sites, which are NaN if not given.
func (s *Space) givenValues(point map[string]Array) (values []ad.Value, state []float64, err error) {
	all, err := s.written.pointValues(point)
	if err != nil {
		return nil, nil, err
	}
	for _, param := range s.problem.parameters {
		value := all[slices.Index(s.written.parameters, param)]
		if values = append(values, value); !param.set.Discrete {
			continue
		}
		if !value.Valid() {
			value = ad.Scalar(math.NaN()).Broadcast(param.shape...)
		}
		state = append(state, value.Floats()...)
	}
	return values, state, nil
}
