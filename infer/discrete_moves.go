package infer

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

const (
	// mostEnumerated is the most values that a site may have and be drawn from its exact conditional.
	mostEnumerated = 32
	// jumpsPerSweep is how many proposals any other site gets.
	jumpsPerSweep = 8
)

// conditionals evaluates the sites into buffer k, and returns that.
func (m move) conditionals(sites []int, k int) []float64 {
	m.logps[k] = slices.Grow(m.logps[k][:0], len(sites)*Lanes)[:len(sites)*Lanes]
	m.Conditionals(m.x, sites, m.logps[k])
	return m.logps[k]
}

// enumerate is the Gibbs step (Geman and Geman 1984): it tries every value, at all the sites at once.
func (m move) enumerate(sites []int) {
	most := 0
	for _, site := range sites {
		most = max(most, int(m.count(site)))
	}
	for k := range most {
		for _, site := range sites {
			lo, hi, step := m.Support(site)
			for l := range Lanes {
				m.state[site*Lanes+l] = min(lo+float64(k)*step, hi)
			}
		}
		m.conditionals(sites, k)
	}
	var buffer [mostEnumerated]float64
	for i, site := range sites {
		lo, _, step := m.Support(site)
		logs := buffer[:max(int(m.count(site)), 1)]
		for l, c := range m.chains {
			for k := range logs {
				logs[k] = m.logps[k][i*Lanes+l]
			}
			m.state[site*Lanes+l] = lo + step*float64(c.choose(logs))
		}
	}
}

// choose returns a position with probability proportional to exp(logs), which it overwrites.
func (c *chain) choose(logs []float64) int {
	high, total, possible := slices.Max(logs), 0.0, 0
	for k, log := range logs {
		if log > impossible {
			possible++
		}
		if log == high {
			total++
		} else {
			total += math.Exp(log - high)
		}
		logs[k] = total
	}
	c.mobile = c.mobile || possible > 1
	level := c.rng.Float64() * total
	return slices.IndexFunc(logs, func(below float64) bool { return level < below })
}

// jump makes Metropolis–Hastings steps whose lengths are uniform on a log scale, from 1 up to the
// whole range or else a few times the value. Some suit any posterior, so there is nothing to tune.
func (m move) jump(sites []int) {
	if len(sites) == 0 {
		return
	}
	current := m.conditionals(sites, 0)
	m.before = slices.Grow(m.before[:0], len(current))[:len(current)]
	for range jumpsPerSweep {
		m.eachValue(sites, func(c *chain, site, i int, value *float64) {
			lo, hi, step := m.Support(site)
			length := step * math.Floor(math.Exp(c.rng.Float64()*math.Log(m.reach(site, *value))))
			if c.rng.Uint64()&1 == 0 {
				length = -length
			}
			// Whole numbers are exact up to 2^53.
			m.before[i] = *value
			if lo <= *value+length && *value+length <= hi && math.Abs(*value+length) < 1<<53 {
				*value += length
			}
		})
		proposed := m.conditionals(sites, 1)
		m.eachValue(sites, func(c *chain, site, i int, value *float64) {
			_, _, step := m.Support(site)
			forth, back := m.reach(site, m.before[i]), m.reach(site, *value)
			c.mobile = c.mobile || *value != m.before[i] && proposed[i] > impossible
			reversible := math.Abs(*value-m.before[i]) < back*step
			if reversible && c.rng.Float64()*math.Log(back) < math.Exp(proposed[i]-current[i])*math.Log(forth) {
				current[i] = proposed[i]
			} else {
				*value = m.before[i]
			}
		})
	}
}

// reach returns the whole number of steps that every jump from a value falls short of.
func (m move) reach(site int, value float64) float64 {
	if count := m.count(site); vec.Finite(count) {
		return count
	}
	return 2*math.Abs(value) + 8
}

// eachValue calls f for every site in every chain, with its position among the sites' conditionals.
func (m move) eachValue(sites []int, f func(c *chain, site, i int, value *float64)) {
	for i, site := range sites {
		for l, c := range m.chains {
			f(c, site, i*Lanes+l, &m.state[site*Lanes+l])
		}
	}
}
