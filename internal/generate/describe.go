package generate

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// An Outcome is what the likelihood observes of one variable, on that variable's scale.
type Outcome struct {
	Name string
	// Discrete and Binary hold if they do for every site, and Censored if it does for any.
	Discrete, Binary, Censored bool
	Labels                     []string
	Items                      []Item // without those that are missing
	// Weights has one for each item, if any site has some.
	Weights []float64
}

// An Item is one observed number.
type Item struct {
	Name  string
	Value float64
	// Error is the standard deviation of a normal that the data fixes, and otherwise NaN.
	Error float64
	// Lo and Hi are the two values of a binary outcome, or else the limits of censoring. They are NaN for none.
	Lo, Hi float64
	// AtMost and AtLeast say that the true value is only known to lie on that side.
	AtMost, AtLeast bool
}

// Outcomes describes what a model observes, from its sites. A term of target += observes nothing.
func Outcomes(m *model.Model) (all []Outcome, err error) {
	defer model.Limited(nil, &err)
	for _, y := range outcomesOf(observing(m.Likelihood()), observedBatch) {
		o := Outcome{Name: y.title(), Discrete: true, Binary: true}
		if y.variable != nil {
			o.Labels = y.variable.Labels()
		}
		itemsIn, weightsIn, isWeighted := map[*batch][]Item{}, map[*batch][]float64{}, false
		for i, name := range y.replicates().ElementNames() {
			from := y.sources[i]
			if itemsIn[from.batch] == nil {
				s := from.batch.site
				itemsIn[from.batch] = itemsOf(s, from.batch.observed)
				weightsIn[from.batch], isWeighted = s.Weights(), isWeighted || s.Dist.Weights.Valid()
				o.Discrete = o.Discrete && s.Dist.Support.Discrete
				o.Binary = o.Binary && isBinary(s)
				o.Censored = o.Censored || s.Dist.Censoring != nil
			}
			item := itemsIn[from.batch][from.index]
			item.Name = name
			if !math.IsNaN(item.Value) {
				weights := weightsIn[from.batch]
				o.Items = append(o.Items, item)
				o.Weights = append(o.Weights, weights[from.index*len(weights)/len(itemsIn[from.batch])])
			}
		}
		if !isWeighted {
			o.Weights = nil
		}
		if o.Items != nil {
			all = append(all, o)
		}
	}
	return all, nil
}

func observing(sites []*model.Site) []*model.Site {
	return model.Where(sites, func(s *model.Site) bool { return s.Dist != nil })
}

// observedBatch returns the data of a site that is scored, element for element as [drawnBatch] has its replicates.
func observedBatch(s *model.Site) batch {
	b := batch{site: s, variable: s.Var, value: s.Value.In(s.Loop()).Flat()}
	if s.Var != nil {
		b.positions = s.Elements()
		b.value = s.Var.Value.Pick(nil, b.positions, len(b.positions))
	}
	b.observed = b.value.Floats()
	return b
}

// spread gives a value an element for each of a site's left side.
func spread(s *model.Site, x ad.Value) ad.Value {
	return ad.Settle(x.Broadcast(s.Value.Shape()...).In(s.Loop()))[0]
}

// onDataScale takes a value from the scale of a site's left side to that of its variable.
func onDataScale(s *model.Site, x ad.Value) ad.Value {
	if s.Inverse == nil {
		return spread(s, x)
	}
	return s.Inverse(spread(s, x))
}

// fixed returns a number for each element of a site's left side, which is otherwise if parameters decide it.
func fixed(s *model.Site, x ad.Value, otherwise float64) []float64 {
	x = spread(s, x)
	if !x.IsConst() {
		x = spread(s, ad.Scalar(otherwise))
	}
	return slices.Clone(x.Floats())
}

func isBinary(s *model.Site) bool {
	if !s.Dist.Support.Discrete || s.Dist.Event > 0 || s.Dist.Censoring != nil {
		return false
	}
	lo, hi := s.Dist.Support.Limits()
	return !slices.ContainsFunc(fixed(s, hi.Sub(lo), 0), func(width float64) bool { return width != 1 })
}

// itemsOf describes each element of a site, whose variable has the given values.
func itemsOf(s *model.Site, values []float64) []Item {
	lo, hi := ad.Scalar(math.Inf(-1)), ad.Scalar(math.Inf(1))
	left, right, scale := ad.Scalar(0), ad.Scalar(0), ad.Scalar(math.NaN())
	switch d := s.Dist; {
	case d.Censoring != nil:
		lo, hi = d.Censoring.Lo, d.Censoring.Hi
		left = spread(s, d.Censoring.Left).Max(s.Value.LessEqual(spread(s, lo)))
		right = spread(s, d.Censoring.Right).Max(spread(s, hi).LessEqual(s.Value))
	case isBinary(s):
		lo, hi = d.Support.Limits()
	case s.Mask.Valid() || s.Inverse != nil || d.Standard == nil:
	case d.Standard.Normal && !d.Standard.Log && !d.Standard.Triangular:
		scale = d.Standard.Scale
	}
	// A left side that falls as its variable rises, as -y does, swaps the sides.
	step := s.Value.Abs().Scale(1e-6).Shift(1e-9)
	falls := fixed(s, onDataScale(s, s.Value.Add(step)).Less(onDataScale(s, s.Value)), 0)
	limit := func(x ad.Value) []float64 {
		isFinite := spread(s, x).Abs().Less(ad.Scalar(math.Inf(1)))
		return fixed(s, ad.Where(isFinite, onDataScale(s, x), ad.Scalar(math.NaN())), math.NaN())
	}
	lows, highs := limit(lo), limit(hi)
	atMost, atLeast, errors := fixed(s, left, 0), fixed(s, right, 0), fixed(s, scale, math.NaN())
	items := make([]Item, len(values))
	for i, value := range values {
		if falls[i] == 1 {
			lows[i], highs[i] = highs[i], lows[i]
			atMost[i], atLeast[i] = atLeast[i], atMost[i]
		}
		items[i] = Item{
			Value: value, Error: errors[i], Lo: lows[i], Hi: highs[i], AtMost: atMost[i] == 1, AtLeast: atLeast[i] == 1,
		}
	}
	return items
}
