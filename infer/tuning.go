package infer

import "github.com/mcl-lang/mcl/infer/temper"

// A tuning is what warm-up has settled: all that a method needs to build its kernels.
type tuning struct {
	// method names the sampler. reason says why, if it was chosen.
	method, reason string
	// textbook is set if the user has fixed the step, and so asked for the method as it was published.
	textbook bool

	metric   *metric
	centring *centring // nil if there is nothing to centre
	step     float64
	path     path      // of hmc, baoab and eqn
	anchor   []float64 // of sgld's control variates
	mixture  *temper.Result

	// One transition in thin is kept. Each chain is likely to need expectedDraws at least.
	thin, expectedDraws int
}

// adopt gives every chain a kernel of the tuning's method, in the tuning's coordinates.
func (set *chainSet) adopt(t tuning, o *Options) {
	t.centring.install(set.workers)
	if t.metric != set.metric {
		set.place(t.metric, set.positions())
	}
	m := methodNamed(t.method)
	set.setKernel(func() kernel { return m.newKernel(t, o) })
	set.setSplit(m.splits && !t.textbook)
	set.setStep(t.step)
	if m.prepare != nil {
		m.prepare(set, t, o)
	}
}
