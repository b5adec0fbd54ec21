package infer

import (
	"errors"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/vec"
)

const (
	// A start is drawn from a peak's approximation, which shrinks by a factor in each of so many tries.
	peakTries, peakShrinking = 8, 0.25
	// scatterTries bounds the random points that are tried where a peak does not serve.
	scatterTries = 100
)

// FindStart returns a point at which a chain could start.
func FindStart(target Mapped, seed uint64) ([]float64, error) {
	set := &chainSet{dim: target.Dim(), workers: []*worker{newWorker(target)}, survey: target.Map()}
	starts, err := set.findStarts([]*chain{{rng: stream(seed, 1)}}, nil)
	if err != nil {
		return nil, err
	}
	x := make([]float64, set.dim)
	getLane(x, starts[0].x, 0)
	return x, nil
}

// findStarts returns for each pack of some chains points at which the density and its gradient are finite.
// The last chains start at one of the others each, and the rest at the heaviest peak.
func (set *chainSet) findStarts(chains []*chain, others []search.Peak) ([]batch, error) {
	starts, valid := make([]batch, (len(chains)+Lanes-1)/Lanes), make([]bool, len(chains))
	var homes []search.Peak
	if peaks := set.survey.Peaks; peaks != nil {
		homes = append(slices.Repeat(peaks[:1], len(chains)-len(others)), others...)
	}
	set.share(len(starts), func(w *worker, i int) {
		first, end := i*Lanes, min((i+1)*Lanes, len(chains))
		s := newStarter(set, w, chains[first:end], valid[first:end])
		if homes != nil {
			s.drawFrom(homes[first:end])
		}
		s.scatter()
		starts[i] = s.found
	})
	x, grad := make([]float64, set.dim), make([]float64, set.dim)
	found := slices.Index(valid, true)
	defer set.workers[0].sweeper.holdChains(chains) // for whoever evaluates the first starts
	if found < 0 {
		set.workers[0].sweeper.holdChains(chains)
		if explainer, ok := set.workers[0].target.(Explainer); ok {
			getLane(x, starts[0].x, 0)
			return nil, explainer.Explain(x)
		}
		return nil, errors.New(
			"found no point to start from: the log density or its gradient is not finite at any that was tried")
	}
	// Where valid points are rare, the chains that found none share one.
	getLane(x, starts[found/Lanes].x, found%Lanes)
	getLane(grad, starts[found/Lanes].grad, found%Lanes)
	for i := range len(starts) * Lanes {
		if i >= len(valid) || !valid[i] {
			setLane(starts[i/Lanes].x, i%Lanes, x)
			setLane(starts[i/Lanes].grad, i%Lanes, grad)
		}
		if i < len(valid) && !valid[i] {
			copy(chains[i].state, chains[found].state)
		}
	}
	for i := range starts {
		set.workers[0].sweeper.holdChains(chains[i*Lanes:])
		starts[i].state = slices.Clone(set.workers[0].sweeper.held())
	}
	return starts, nil
}

// A starter finds the starts of one pack.
type starter struct {
	*worker
	set  *chainSet
	pack []*chain
	// trials has a point of the map for each chain.
	trials [][]float64
	found  batch
	valid  []bool
}

func newStarter(set *chainSet, w *worker, pack []*chain, valid []bool) *starter {
	s := &starter{worker: w, set: set, pack: pack, valid: valid}
	s.found = batch{x: vec.Aligned(len(w.x)), grad: vec.Aligned(len(w.x))}
	for _, c := range pack {
		s.trials = append(s.trials, make([]float64, w.dim))
		w.sweeper.scatter(c, 0)
	}
	return s
}

// drawFrom starts each chain near its peak, and not much lower than a normal's draws would be.
func (s *starter) drawFrom(peaks []search.Peak) {
	for l, peak := range peaks {
		copy(s.trials[l], peak.X)
	}
	floors, looking := make([]float64, len(peaks)), make([]bool, len(peaks))
	for l, logp := range s.try(0) {
		s.keep(l, logp)
		floors[l], looking[l] = logp-10-2*float64(s.dim), s.valid[l]
	}
	for try := 0; try < peakTries && slices.Contains(looking, true) && !s.set.stop.Load(); try++ {
		for l, c := range s.pack {
			if looking[l] {
				peaks[l].Draw(s.trials[l], math.Pow(peakShrinking, float64(try)), c.rng)
			}
		}
		for l, logp := range s.try(0) {
			if looking[l] && logp > floors[l] {
				s.keep(l, logp)
				looking[l] = false
			}
		}
	}
}

// scatter tries random points, with any values that the user has given, for the chains that have no start.
func (s *starter) scatter() {
	problem := s.set.survey.Problem
	for try := 0; try < scatterTries && slices.Contains(s.valid, false) && (try == 0 || !s.set.stop.Load()); try++ {
		for l, c := range s.pack {
			if s.valid[l] {
				continue
			}
			problem.Scatter(s.trials[l], try, c.rng)
			if problem.Given != nil {
				problem.Given(s.trials[l])
			}
			s.sweeper.scatter(c, try)
		}
		for l, logp := range s.try(try) {
			if !s.valid[l] {
				s.keep(l, logp)
			}
		}
	}
}

// try evaluates the trials, after so many failures. It gives -Inf for one that cannot be used.
func (s *starter) try(failures int) (logps []float64) {
	for l := range Lanes {
		setLane(s.x, l, s.trials[l%len(s.trials)])
	}
	s.sweeper.holdChains(s.pack)
	s.fromMap(s.x)
	s.sweeper.enter(s.pack, s.x, s.valid, failures, &s.set.stop)
	s.target.Eval(s.x, s.logp, s.gradX)
	for l, c := range s.pack {
		c.gradients++
		usable := vec.Finite(s.logp[l])
		for i := l; i < len(s.gradX) && !s.set.gradientFree; i += Lanes {
			usable = usable && vec.Finite(s.gradX[i])
		}
		if !usable {
			s.logp[l] = math.Inf(-1)
		}
	}
	return s.logp[:len(s.pack)]
}

// keep takes the point that a lane has just tried.
func (s *starter) keep(l int, logp float64) {
	for i := l; i < len(s.x); i += Lanes {
		s.found.x[i], s.found.grad[i] = s.x[i], s.gradX[i]
	}
	s.valid[l] = !math.IsInf(logp, -1)
}

// scout fits the first centring and metric to draws from the heaviest peak, and puts the chains at their starts.
func (w *warmup) scout(starts []batch) {
	set := w.set
	scouts := make([]*chain, Lanes*max(2, w.shortage(0)))
	for i := range scouts {
		scouts[i] = &chain{rng: stream(w.options.Seed, -1-i)}
	}
	set.metric = unitMetric(set.dim)
	history, err := set.findStarts(scouts, nil)
	if err != nil { // valid points are rare
		set.place(set.metric, starts)
		return
	}
	for _, c := range scouts {
		set.chains[0].gradients += c.gradients
	}
	if set.gradientFree {
		set.place(fitCovariance(history, set.metric), starts)
		return
	}
	w.history = history
	w.fit(starts)
	w.history = nil
}
