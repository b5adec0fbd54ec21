package mcl

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// needsAudit reports whether a Go function gives derivatives, which must be checked before they are believed.
func (p *Problem) needsAudit() bool {
	return slices.ContainsFunc(p.model.funcs, func(f Func) bool { return f.Gradient != nil })
}

func (p *Problem) auditBeforeSampling(ctx context.Context, init Source) error {
	if !p.needsAudit() {
		return nil
	}
	_, err := fromPoint(ctx, p, init, func(ctx context.Context, start model.Point) (struct{}, error) {
		return struct{}{}, p.audit(ctx, start)
	})
	return err
}

// auditAround checks at a fit and on both sides, since at the maximum a gradient that is off by a factor is still 0.
func (p *Problem) auditAround(ctx context.Context, f *Fit) error {
	if !p.needsAudit() {
		return nil
	}
	var points []model.Point
	for _, sign := range []float64{1, -1, 0} {
		e := f.earlier()
		for i, estimate := range f.Estimates {
			shift := sign * min(estimate.Hi-estimate.Value, estimate.Value-estimate.Lo) / 2
			if !model.NotFinite(shift) {
				e.values[i] += shift
			}
		}
		points = append(points, e.valuesFor(p.trace.Model))
	}
	return p.audit(ctx, points...)
}

// auditAmong checks at the last draws of two chains.
func (p *Problem) auditAmong(ctx context.Context, draws *posterior.Draws) error {
	if !p.needsAudit() || draws == nil || draws.Len() == 0 {
		return nil
	}
	var points []model.Point
	for chain := range min(2, len(draws.Chains)) {
		points = append(points, lastDraw(draws, chain).valuesFor(p.trace.Model))
	}
	return p.audit(ctx, points...)
}

// audit checks the derivatives that the model asks of its Go functions at some points, which may lack parameters.
func (p *Problem) audit(ctx context.Context, points ...model.Point) error {
	m := p.trace.Model
	if !p.needsAudit() || len(m.Continuous()) == 0 || len(m.Sites) == 0 || ctx.Err() != nil {
		return nil
	}
	free := model.Values(m.Continuous())
	outputs := ad.Gradient(model.Joined(m.Sites).Sum(), free...)
	if slices.ContainsFunc(p.model.funcs, func(f Func) bool { return f.Hessian != nil }) {
		outputs = append(outputs, ad.Gradient(ad.Concat(outputs...).Sum(), free...)...)
	}
	for _, point := range points {
		numbers, err := completed(m, point)
		if err != nil {
			return err
		}
		err = p.scope.Audit(ctx, func() { ad.Eval(model.Values(m.Parameters), numbers, outputs...) })
		if err != nil {
			return err
		}
	}
	return nil
}

// completed returns the numbers of each parameter: those of the point, or else some inside its bounds.
func completed(m *model.Model, point model.Point) (numbers [][]float64, _ error) {
	values, err := m.ValuesAt(point)
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for i, v := range m.Parameters {
		if !values[i].Valid() {
			values[i] = ad.Substitute([]ad.Value{someValue(v, rng)}, model.Values(m.Parameters[:i]), values[:i])[0]
		}
		numbers = append(numbers, values[i].WithInputsAt(1))
	}
	return numbers, nil
}

func someValue(v *model.Var, rng *rand.Rand) ad.Value {
	if v.Type.Discrete {
		lo, hi := v.Type.Limits()
		return ad.Scalar(1).Max(lo).Min(hi).Broadcast(v.Shape()...)
	}
	free := make([]float64, v.Type.FreeSize(v.Shape()))
	for i := range free {
		free[i] = 0.1 + rng.Float64()/2
	}
	value, _ := v.Type.Constrain(ad.Vector(free...), v.Shape())
	return value
}
