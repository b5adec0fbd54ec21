package model

import (
	"errors"
	"maps"
	"slices"
	"sort"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Parameter is the name and the shape of one of a problem's unknowns.
type Parameter struct {
	Name  string
	Shape []int
}

// Parameters lists the unknowns. Imputed data is a vector of the missing values, under the data's name.
func (p *Problem) Parameters() []Parameter {
	list := make([]Parameter, len(p.parameters))
	for i, param := range p.parameters {
		list[i] = Parameter{param.name, param.shape}
	}
	return list
}

// pointValues returns for each parameter its value in a point, if it has one, checked against its type.
func (p *Problem) pointValues(point map[string]Array) ([]ad.Value, error) {
	names := make([]string, len(p.parameters))
	values := make([]ad.Value, len(p.parameters))
	for i, param := range p.parameters {
		names[i] = param.name
		given, ok := point[param.name]
		if !ok {
			continue
		}
		if n := product(param.shape); len(given.Values) != n || n > 1 && !slices.Equal(given.Shape, param.shape) {
			return nil, lang.Errorf(param.at, "%s is %s, but the value given for it is %s", param.name, describeShape(param.shape, param.axes), describeShape(given.Shape, nil))
		}
		if values[i] = ad.Const(given.Values, param.shape...); slices.ContainsFunc(given.Values, notFinite) {
			return nil, lang.Errorf(param.at, "the value given for %s is missing or not finite", param.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(point)) {
		if !slices.Contains(names, name) {
			return nil, suggest(lang.Errorf(nil, "a value is given for %s, but the model has no such parameter", name), name, names)
		}
	}
	return values, p.checkSupports(values)
}

func (p *Problem) checkSupports(values []ad.Value) error {
	var from, to []ad.Value
	for i, param := range p.parameters {
		if !values[i].Valid() {
			continue
		}
		set := param.set
		for _, bound := range []*ad.Value{&set.Lo, &set.Hi} {
			if bound.Valid() {
				*bound = ad.Substitute([]ad.Value{*bound}, from, to)[0]
			}
		}
		if fault := new(stdlib.DomainError); errors.As(set.Check(values[i]), &fault) {
			name := elementName(param.name, param.shape, param.axes, fault.Element)
			return lang.Errorf(param.at, "%s is given as %s, but %s", name, formatNumber(fault.Value), fault.Need)
		}
		from, to = append(from, param.value), append(to, values[i])
	}
	return nil
}

// A Density is the log density at a point, on the scale that the model is written in.
type Density struct {
	LogPrior, LogLikelihood float64
	// Gradient is that of their sum, by each of the problem's Parameters. It is 0 for discrete ones.
	Gradient []Array
}

// CheckGradients refuses a model whose gradient would be wrong. A sampler
// needs no such check if it has a Metropolis test, which reads the density alone.
func (p *Problem) CheckGradients() error { return p.checkGradients(p.terms) }

func (p *Problem) checkGradients(terms []*term) error {
	var inputs []ad.Value
	for _, param := range p.parameters {
		if !param.set.Discrete {
			inputs = append(inputs, param.value)
		}
	}
	// One walk of the whole graph settles the usual case, however many terms share it.
	var values []ad.Value
	for _, t := range terms {
		values = append(values, t.value.Flat())
	}
	moves := func(count int) bool { return ad.Concat(values[:count]...).MovesJump(inputs...) }
	if !moves(len(terms)) {
		return nil
	}
	first := terms[sort.Search(len(terms), func(i int) bool { return moves(i + 1) })]
	return lang.Errorf(first.at, "there is no gradient for this: it reads an ode whose slope may jump at a time that depends on parameters").
		WithHelp("%s; or sample by the default method, which stays exact", stdlib.JumpHelp)
}

// DensityAt evaluates the model as it is written, with no Jacobian. The point must give every parameter.
func (p *Problem) DensityAt(point map[string]Array) (d Density, err error) {
	defer limited(nil, &err)
	if err := p.checkNormalised(true); err != nil {
		return d, err
	}
	if err := p.CheckGradients(); err != nil {
		return d, err
	}
	values, err := p.pointValues(point)
	if err != nil {
		return d, err
	}
	inputs, numbers := make([]ad.Value, len(values)), make([][]float64, len(values))
	for i, param := range p.parameters {
		if !values[i].Valid() {
			return d, lang.Errorf(param.at, "the point gives no value for %s", param.name)
		}
		inputs[i], numbers[i] = param.value, values[i].Floats()
	}
	var sums [2][]ad.Value
	for _, t := range p.terms {
		side := 0
		if t.likelihood {
			side = 1
		}
		sums[side] = append(sums[side], t.value.Flat().Sum())
	}
	prior, likelihood := ad.Concat(sums[0]...).Sum(), ad.Concat(sums[1]...).Sum()
	results := ad.Eval(inputs, numbers, append(ad.Gradient(prior.Add(likelihood), inputs...), prior, likelihood)...)
	for i, param := range p.parameters {
		if param.set.Discrete {
			results[i] = make([]float64, len(results[i]))
		}
		d.Gradient = append(d.Gradient, Array{param.shape, slices.Clone(results[i])})
	}
	d.LogPrior, d.LogLikelihood = results[len(inputs)][0], results[len(inputs)+1][0]
	return d, nil
}
