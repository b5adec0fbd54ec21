package latent

import "github.com/mcl-lang/mcl/ad"

// Branches returns up to so many copies, which may be evaluated side by side until the marginal itself is used again.
// They start every search for a mode from its best one, so no result depends on which of them gives it.
// There are none if that would not pay, or the integral is not Laplace's.
func (m *Marginal) Branches(most int) []*Marginal {
	const leastWork, mostBytes = 1e6, 1 << 30
	if m.rule != nil || m.Work() < leastWork {
		return nil
	}
	if m.branches == nil {
		m.branches = []*Marginal{m.branch(m.finder)}
	}
	for len(m.branches) < min(most, 1+mostBytes/m.Bytes()) {
		finder := *m.finder
		finder.factor, finder.newton = finder.factor.Twin(), finder.newton.Twin()
		twin := m.branch(&finder)
		twin.pull, m.branches = m.pull.Twin(), append(m.branches, twin)
	}
	m.last = new(evaluation) // the first branch works in its memory
	branches := m.branches[:min(most, len(m.branches))]
	for _, b := range branches {
		b.last, b.best = new(evaluation), &evaluation{mode: m.best.mode}
		b.Threads = m.Threads / len(branches)
	}
	return branches
}

// takeThreads gives its machines its own threads, since the first branch works in the same ones with fewer.
func (m *Marginal) takeThreads() {
	for _, own := range []*ad.Machine{m.finder.factor, m.finder.newton, m.pull} {
		own.SetThreads(m.Threads)
	}
}

// Bytes returns the working memory of Laplace's approximation.
func (m *Marginal) Bytes() int {
	return m.pull.Bytes() + m.finder.factor.Bytes() + m.finder.newton.Bytes()
}

func (m *Marginal) branch(finder *modeFinder) *Marginal {
	return &Marginal{Integrand: m.Integrand, finder: finder, pull: m.pull, isBranch: true}
}
