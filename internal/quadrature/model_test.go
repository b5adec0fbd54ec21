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
func (m *Model) nearby(parameters []mcl.Parameter, rng *rand.Rand) point {
	p := point{}
	for _, parameter := range parameters {
		simulated := m.simulated[parameter.Name]
		p[parameter.Name] = tabulate(len(simulated), func(i int) float64 {
			return simulated[i] * (1 - 0.02*rng.Float64())
		})
	}
	for _, a := range m.axes {
		x := clamp(p[a.name][0], math.Nextafter(a.prior.lo, inf), math.Nextafter(a.prior.hi, -inf))
		if a.scale == wholeScale {
			x = math.Round(x)
		}
		p[a.name][0] = x
	}
	return p
}

// anywhere returns a value from the whole range of the first grid, but for its ends.
func (a axis) anywhere(rng *rand.Rand) float64 {
	grid := a.grid(1, nil)
	if a.scale != wholeScale {
		grid = grid[1 : len(grid)-1]
	}
	x, _ := a.scale.value(grid[rng.IntN(len(grid))])
	return x
}

func (p point) data(parameters []mcl.Parameter) mcl.Data {
	data := mcl.Data{}
	for _, parameter := range parameters {
		data[parameter.Name] = p[parameter.Name]
		if len(parameter.Shape) == 0 {
			data[parameter.Name] = p[parameter.Name][0]
		}
	}
	return data
}

// The weights of lesser peaks and of plateaus depend on the density far from the simulated point, so each axis is
// moved there in turn.
func TestTextAndIntegrandAreOneModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, f := range slices.Concat(Tuning(), HeldOut()) {
		for seed := range uint64(12) {
			m := f.Model(seed)
			problem, err := m.bind(t.Context())
			if err != nil {
				t.Fatalf("%s, seed %d: %v", f.Name, seed, err)
			}
			parameters := problem.Parameters()
			gap := func(p point) (gap, rounding float64) {
				d := Must(problem.LogDensity(t.Context(), p.data(parameters)))
				size := max(math.Abs(d.LogPrior), math.Abs(d.LogLikelihood))
				return d.LogPrior + d.LogLikelihood - m.logJoint(p), 1e-9 * size
			}
			constant, rounding := gap(m.nearby(parameters, rng))
			for i := range 2 * (len(m.axes) + 1) {
				p := m.nearby(parameters, rng)
				if i/2 < len(m.axes) {
					p[m.axes[i/2].name][0] = m.axes[i/2].anywhere(rng)
				}
				got, more := gap(p)
				// The quadrature takes NaN for a density of 0.
				bothOverflow := math.IsInf(more, 1) && !(m.logJoint(p) > -inf)
				if !bothOverflow && !(math.Abs(got-constant) < 1e-4+rounding+more) {
					t.Errorf("%s, seed %d: the log densities differ by %g, but by %g at %v",
						f.Name, seed, constant, got, p)
				}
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
