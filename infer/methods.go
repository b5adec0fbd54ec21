package infer

import (
	"cmp"
	"slices"
)

// A method is a sampler: a kernel, and the way that it is set up.
type method struct {
	name string
	// tune installs the kernel after the warm-up that all methods share, and settles its step.
	tune func(r *run)
	// fix installs the kernel for a fixed step, with no tuning.
	fix func(r *run)
	// caveat, if set, says why the draws are approximate under these options, or returns "".
	caveat func(o Options) string
}

func methods() []method {
	return []method{
		{"auto", (*run).tuneAuto, func(r *run) { r.method = "nuts" }, nil},
		{"nuts", (*run).settleStep, func(*run) {}, nil},
		{"hmc", (*run).tuneHMC, (*run).fixHMC, nil},
		{"baoab", (*run).tuneBAOAB, (*run).fixBAOAB, langevinCaveat},
		{"eqn", (*run).tuneEQN, (*run).fixEQN, langevinCaveat},
		{"metropolis", (*run).tuneMetropolis, (*run).fixMetropolis, nil},
		{"sgld", (*run).tuneSGLD, (*run).fixSGLD, sgldCaveat},
	}
}

// Methods lists the names that Options accepts as its method.
func Methods() (names []string) {
	for _, m := range methods() {
		names = append(names, m.name)
	}
	return names
}

func methodNamed(name string) method { return methods()[slices.Index(Methods(), name)] }

// prepare starts the chains and warms them up.
func (r *run) prepare() error {
	r.method = r.Method
	r.alone = r.stepCost()*float64(r.Chains) < 4000 && r.Step == 0
	defer func() { r.alone = false }()
	starts, err := r.findStarts()
	if r.dim == 0 {
		if err == nil {
			r.prepareSites()
		}
		return err
	}
	if mayWalk := r.Method == "auto" || r.Method == "metropolis"; mayWalk && (err != nil || r.MayJump && r.workers[0].jumps(starts[0])) {
		r.dropGradients()
		if err != nil {
			// A gradient that fails everywhere need not stop a method that does without.
			if starts, _ = r.findStarts(); starts == nil {
				return err
			}
		}
		if r.Method == "auto" {
			r.method, r.reason = "metropolis", "the density jumps or has no gradient"
		}
	} else if err != nil {
		return err
	}
	m := methodNamed(r.method)
	switch {
	case r.Step > 0:
		r.place(unitMetric(r.dim), starts)
		m.fix(r)
		for burnIn := cmp.Or(r.Warmup, max(1000, r.Draws*r.Thin/10)); r.draws < burnIn && !r.stop.Load(); {
			r.limit = burnIn
			r.round(min(burnIn-r.draws, 100), 0)
		}
		return nil
	case r.gradientFree:
		r.place(unitMetric(r.dim), starts)
		r.wander()
	default:
		r.centring = r.newCentring()
		r.place(firstMetric(starts, r.dim), starts)
		if r.workers[0].sweeper != nil {
			r.settleSites()
		}
		r.travel()
		r.refine(6)
	}
	if r.history != nil {
		m.tune(r)
	}
	return nil
}
