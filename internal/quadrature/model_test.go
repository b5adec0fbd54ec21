package quadrature

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// logJoint puts the density of all parameters together from the very parts that the quadrature uses.
func (m *Model) logJoint(p point) float64 {
	sum, at := 0.0, make([]float64, len(m.axes))
	for i, a := range m.axes {
		at[i] = p[a.name][0]
		sum += a.prior.logPDF(at[i])
	}
	if m.given != nil {
		sum += m.given(at).logPDF(p)
	}
	return sum + m.logLikelihood(at)
}

// nearby returns a point near the one that made the data, within the limits of the priors.
func (m *Model) nearby(parameters []mcl.Parameter, rng *rand.Rand) (point, mcl.Data) {
	p, data := point{}, mcl.Data{}
	for _, parameter := range parameters {
		name, simulated := parameter.Name, m.simulated[parameter.Name]
		p[name] = tabulate(len(simulated), func(i int) float64 { return simulated[i] * (1 - 0.02*rng.Float64()) })
		if i := slices.IndexFunc(m.axes, func(a axis) bool { return a.name == name }); i >= 0 {
			a := m.axes[i]
			if a.scale == wholeScale {
				p[name][0] = simulated[0] + float64(rng.IntN(3)-1)
			}
			p[name][0] = clamp(p[name][0], math.Nextafter(a.prior.lo, inf), math.Nextafter(a.prior.hi, -inf))
			if a.scale == wholeScale {
				p[name][0] = math.Round(p[name][0])
			}
		}
		data[name] = p[name]
		if len(parameter.Shape) == 0 {
			data[name] = p[name][0]
		}
	}
	return p, data
}

func TestTextAndIntegrandAreOneModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, f := range slices.Concat(Tuning(), HeldOut()) {
		for seed := range uint64(12) {
			m := f.Model(seed)
			problem, err := m.bind(t.Context())
			if err != nil {
				t.Fatalf("%s, seed %d: %v", f.Name, seed, err)
			}
			var gaps []float64
			size := 0.0
			for range 4 {
				p, data := m.nearby(problem.Parameters(), rng)
				d := Must(problem.LogDensity(t.Context(), data))
				gaps = append(gaps, d.LogPrior+d.LogLikelihood-m.logJoint(p))
				size = max(size, math.Abs(d.LogPrior), math.Abs(d.LogLikelihood))
			}
			if !(slices.Max(gaps)-slices.Min(gaps) < 1e-4+1e-11*size) {
				t.Errorf("%s, seed %d: the log densities differ by %v, which is no constant", f.Name, seed, gaps)
			}
		}
	}
}

func TestSeedDecidesTheModel(t *testing.T) {
	for _, f := range slices.Concat(Tuning(), HeldOut()) {
		if source := f.Model(1).Source; source != f.Model(1).Source || source == f.Model(2).Source {
			t.Errorf("the text of %s does not follow its seed", f.Name)
		}
	}
}
