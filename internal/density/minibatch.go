package density

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// Minibatches is a space whose density is estimated from a few random rows of each statement of the likelihood.
type Minibatches struct {
	space           *Space
	plain, anchored func() *ad.Program
}

// Minibatches refuses a model whose observations cannot be computed apart.
func (s *Space) Minibatches(batch int) (b *Minibatches, err error) {
	defer model.Limited(nil, &err)
	if i := slices.IndexFunc(s.Written.Parameters, func(p *model.Var) bool { return p.Type.Discrete }); i >= 0 {
		return nil, lang.Errorf(s.Written.Parameters[i].At, "sgld cannot sample the discrete parameter %s",
			s.Written.Parameters[i].Name)
	}
	pick, terms := ad.Input(), model.LogDensities(s.terms)
	for i, t := range s.terms {
		if !t.InLikelihood() {
			continue
		}
		var ok bool
		terms[i], ok = ad.Minibatch(t.LogDensity, pick, batch, max(batch, 4*s.dim))
		if !ok {
			return nil, lang.Errorf(t.At,
				"sgld needs observations that can be computed one row at a time, and these cannot").
				WithHelp("a row may read its own data, X @ b, and parameters by an index of groups; " +
					"otherwise use the default method")
		}
	}
	x, total := s.inputs[0], ad.Total(s.Free(terms...)...)
	estimates, inputs := []ad.Value{total, ad.Gradient(total, x)[0]}, append(slices.Clone(s.inputs), pick)
	b = &Minibatches{space: s, plain: sync.OnceValue(func() *ad.Program {
		return ad.Compile(ad.Lanes, inputs, estimates)
	})}
	b.anchored = sync.OnceValue(func() *ad.Program {
		// The same rows' error at the anchor, to first order, is taken off.
		anchor, logp, grad := ad.Input(s.dim), ad.Input(), ad.Input(s.dim)
		there := ad.Substitute(estimates, []ad.Value{x}, []ad.Value{anchor})
		miss := grad.Sub(there[1])
		corrected := total.Add(logp.Sub(there[0])).Add(x.Sub(anchor).Mul(miss).Sum())
		return ad.Compile(ad.Lanes, slices.Concat(inputs, []ad.Value{anchor, logp, grad}),
			[]ad.Value{corrected, estimates[1].Add(miss)})
	})
	return b, nil
}

// A BatchTarget is a target that can also estimate its density.
type BatchTarget struct {
	*Target
	batches *Minibatches
	machine *ad.Machine
}

// NewTarget returns a target of its own for one worker.
func (b *Minibatches) NewTarget(sv *Survey) *BatchTarget {
	return &BatchTarget{Target: sv.newTarget(), batches: b}
}

// Anchor makes later estimates exact at the points x, and close near them.
func (t *BatchTarget) Anchor(x []float64) {
	t.machine = t.batches.anchored().NewUnboundedMachine()
	first := len(t.space.inputs) + 1
	copy(t.machine.Input(first), x)
	t.Eval(x, t.machine.Input(first+1), t.machine.Input(first+2))
}

// Estimate is like Eval, but reads only some rows, which point l chooses with rngs[l].
func (t *BatchTarget) Estimate(x, logp, grad []float64, rngs []*rand.Rand) {
	if t.machine == nil {
		t.machine = t.batches.plain().NewUnboundedMachine()
	}
	t.load(t.machine, x)
	picks := t.machine.Input(len(t.space.inputs))
	for l, rng := range rngs {
		picks[l] = rng.Float64()
	}
	t.machine.Run()
	copy(logp, t.machine.Output(0))
	copy(grad, t.machine.Output(1))
}
