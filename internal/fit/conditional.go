package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/stdlib"
)

// estimateEffects adds the saved values that read effects, at the conditional mode, each in its place.
func (f *fitter) estimateEffects() {
	m := f.whole.Model
	saved := model.Where(m.Saved, func(v *model.Var) bool { return !v.Value.DependsOn(m.Uniforms...) })
	isOuter := func(v *model.Var) bool { return slices.Contains(f.space.Model.Saved, v) }
	outer, inner := f.fit.Estimates, f.conditionalEstimates(slices.DeleteFunc(slices.Clone(saved), isOuter))
	f.fit.Estimates = make([]Estimate, 0, len(outer)+len(inner))
	for _, v := range saved {
		from := &inner
		if isOuter(v) {
			from = &outer
		}
		f.fit.Estimates, *from = append(f.fit.Estimates, (*from)[:v.Size()]...), (*from)[v.Size():]
	}
}

// conditionalEstimates have errors with two parts: the spread of the effects given the other parameters, and the
// movement of their mode with those (Kass and Steffey 1989).
func (f *fitter) conditionalEstimates(vars []*model.Var) (estimates []Estimate) {
	in, x := f.integral, f.best.X
	if len(vars) == 0 || in.marginal.Mode(x) == nil {
		for _, name := range model.Schema(vars).Names() {
			estimates = append(estimates, Estimate{name, math.NaN(), math.NaN(), math.NaN(), math.NaN()})
		}
		return estimates
	}
	links := make([]link, len(vars))
	var linked []ad.Value
	for i, v := range vars {
		links[i] = linkOf(v, in.free(v.Value))
		linked = append(linked, links[i].value)
	}
	variances := f.conditionalVariances(vars, linked)
	floats.Add(variances, f.variancesThroughMode(ad.Concat(linked...)))
	// The rest is elementwise, and a graph is the quickest way to do it for a million effects.
	var values, errs, los, his []ad.Value
	spreads := ad.Vector(variances...).Sqrt()
	for i, v := range vars {
		l, spread := links[i], spreads.Part(0, v.Shape()...)
		spreads = spreads.Part(v.Size(), spreads.Size()-v.Size())
		reach := spread.Scale(f.options.reach())
		a, b := l.inverse(l.value.Sub(reach)), l.inverse(l.value.Add(reach))
		values, errs = append(values, l.inverse(l.value)), append(errs, l.slope().Abs().Mul(spread))
		los, his = append(los, a.Min(b)), append(his, a.Max(b))
	}
	columns := ad.Eval([]ad.Value{f.x, in.inner.Coordinates()}, [][]float64{f.onBounds(), in.marginal.Mode(x)},
		ad.Concat(values...), ad.Concat(errs...), ad.Concat(los...), ad.Concat(his...))
	for i, name := range model.Schema(vars).Names() {
		estimates = append(estimates, Estimate{name, columns[0][i], columns[1][i], columns[2][i], columns[3][i]})
	}
	return estimates
}

// A link is a value on a scale on which any number is possible, so that an interval can be symmetric.
type link struct {
	value   ad.Value
	inverse func(ad.Value) ad.Value
}

func linkOf(v *model.Var, value ad.Value) link {
	if logit, ok := value.Unsigmoid(); ok {
		return link{logit, ad.Value.Sigmoid}
	}
	bounds := v.Type
	if value.IsPositive() && !v.IsBounded() {
		bounds = stdlib.Constraint{Lo: ad.Scalar(0)}
	}
	if bounds.Form != stdlib.Elements || len(v.MovingBounds()) > 0 {
		bounds = stdlib.Constraint{}
	}
	return link{bounds.Unconstrain(value).Reshape(v.Shape()...), func(free ad.Value) ad.Value {
		x, _ := bounds.Constrain(free.Flat(), v.Shape())
		return x
	}}
}

// slope returns that of the inverse.
func (l link) slope() ad.Value {
	at := ad.Input(l.value.Shape()...)
	return ad.Substitute(ad.Gradient(l.inverse(at), at), []ad.Value{at}, []ad.Value{l.value})[0]
}

// conditionalVariances leaves out the computed values if they would cost too much, and then the effects as well.
func (f *fitter) conditionalVariances(vars []*model.Var, linked []ad.Value) (variances []float64) {
	var lacking []string
	for _, keep := range []func(v *model.Var) bool{
		func(*model.Var) bool { return true },
		func(v *model.Var) bool { return v.Role == model.Parameter },
		func(*model.Var) bool { return false },
	} {
		kept, marks := slices.Clone(linked), make([]ad.Value, len(vars))
		lacking = nil
		for i, v := range vars {
			marks[i] = ad.Scalar(0).Broadcast(v.Size())
			if !keep(v) {
				kept[i], marks[i], lacking = marks[i], marks[i].Shift(math.NaN()), append(lacking, v.Name)
			}
		}
		values := ad.Substitute([]ad.Value{ad.Concat(kept...)}, []ad.Value{f.x}, []ad.Value{ad.Vector(f.onBounds()...)})
		if model.WithinLimits(func() { variances = f.integral.marginal.Variances(values[0], f.best.X) }) {
			floats.Add(variances, ad.Concat(marks...).Floats())
			break
		}
	}
	if lacking != nil {
		message := "there are no standard errors for " + table.Listed(lacking) + ", which read too many effects"
		f.fit.Diagnose(diagnostic.Warning(diagnostic.NoStandardErrors, message, lacking...))
	}
	return variances
}

// variancesThroughMode follows the mode a short way along each column of the root of the covariance.
func (f *fitter) variancesThroughMode(values ad.Value) []float64 {
	const step = 1e-5
	in, root := f.integral, f.best.Root
	if root.Len() == 0 && len(f.best.Held) < f.Dim() {
		return slices.Repeat([]float64{math.NaN()}, values.Size())
	}
	m := f.compiler.lazily(1, []ad.Value{f.x, in.inner.Coordinates()}, values)()
	at := func(move []float64) []float64 {
		floats.AddTo(m.Input(0), f.onBounds(), move)
		copy(m.Input(1), in.marginal.ModeNear(f.best.X, floats.AddTo(make([]float64, len(move)), f.best.X, move)))
		m.Run()
		return m.Output(0)
	}
	centre, variances := slices.Clone(at(make([]float64, f.Dim()))), make([]float64, values.Size())
	for k := range root.Len() {
		move := mat.Col(nil, k, root.Dense())
		floats.Scale(step, move)
		for i, value := range at(move) {
			slope := (value - centre[i]) / step
			variances[i] += slope * slope
		}
	}
	return variances
}
