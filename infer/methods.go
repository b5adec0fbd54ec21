package infer

import "slices"

// A method is a sampler: a kernel, and the way that it is set up.
type method struct {
	name string
	// tune goes on from the warm-up that all methods share, and settles what is the method's own.
	tune      func(w *warmup, shared tuning) tuning
	newKernel func(t tuning, o *Options) kernel
	// splits says that its trajectories use the split integrator, once they are tuned.
	splits bool
	// weighs says that it can give the evidence.
	weighs bool
	// prepare, if set, readies the workers and the chains for their new kernels.
	prepare func(set *chainSet, t tuning, o *Options)
	// caveat, if set, says why the draws are approximate under these options, or returns "".
	caveat func(o *Options) string
}

// The methods that others turn to.
const (
	autoMethod       = "auto"
	nutsMethod       = "nuts"
	hmcMethod        = "hmc"
	metropolisMethod = "metropolis"
	// TemperMethod also calls for a thorough search.
	TemperMethod = "temper"
	// SGLDMethod needs a target that has minibatches.
	SGLDMethod = "sgld"
)

func methods() []method {
	return []method{
		{name: autoMethod, tune: (*warmup).tuneAuto, weighs: true},
		{name: nutsMethod, tune: (*warmup).settleStep, newKernel: newNUTS, splits: true, weighs: true},
		{name: hmcMethod, tune: (*warmup).tuneHMC, newKernel: newHMC, splits: true, weighs: true},
		{name: TemperMethod, tune: (*warmup).tuneTemper, newKernel: newJumper, weighs: true},
		{name: "baoab", tune: (*warmup).tuneLangevin, newKernel: newLangevin, caveat: langevinCaveat},
		{name: "eqn", tune: (*warmup).tuneLangevin, newKernel: newLangevin, prepare: takeTurns, caveat: langevinCaveat},
		{
			name: metropolisMethod, tune: (*warmup).tuneMetropolis, newKernel: newRandomWalk,
			prepare: prepareRandomWalk,
			weighs:  true,
		},
		{name: SGLDMethod, tune: (*warmup).tuneSGLD, newKernel: newSGLD, prepare: prepareSGLD, caveat: sgldCaveat},
	}
}

// Methods lists the names that Options accepts as its method.
func Methods() (names []string) {
	for _, m := range methods() {
		names = append(names, m.name)
	}
	return names
}

// WeighingMethods lists those that can give the evidence.
func WeighingMethods() []string {
	return slices.DeleteFunc(Methods(), func(name string) bool { return !methodNamed(name).weighs })
}

func methodNamed(name string) method { return methods()[slices.Index(Methods(), name)] }
