package quadrature

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// wantTruth compares the quantiles of one parameter with its exact distribution function.
func wantTruth(t *testing.T, f integrand, name string, cdf func(float64) float64) {
	t.Helper()
	truth := Must((&Model{integrand: f}).Truth())
	truth = slices.DeleteFunc(truth, func(q Quantile) bool { return q.Name != name })
	if len(truth) != len(levels) {
		t.Fatalf("%s has the quantiles %v", name, truth)
	}
	for i, q := range truth {
		WantNear(t, fmt.Sprintf("P(%s < %g)", name, q.Value), q.Below, cdf(q.Value), 5e-4)
		WantNear(t, "its level", q.Below, levels[i], 0.025)
	}
}

func covering(name string, p prior, s scale, knots []float64) axis {
	a := axis{name: name, prior: p, scale: s, knots: knots}
	a.coverPrior()
	return a
}

func TestPoissonRateInAnyUnit(t *testing.T) {
	for _, exposure := range []float64{1e-9, 1, 1e9} {
		for _, count := range []float64{1, 30, 1e6} {
			wantTruth(t, integrand{
				axes:          []axis{covering("rate", gammaPrior(0.001, 0.001), logScale, logKnots(0.1, 10))},
				logLikelihood: func(at []float64) float64 { return count*math.Log(at[0]) - exposure*at[0] },
			}, "rate", distuv.Gamma{Alpha: count + 0.001, Beta: exposure + 0.001}.CDF)
		}
	}
}

func TestProportion(t *testing.T) {
	wantTruth(t, integrand{
		axes:          []axis{{name: "p", prior: betaPrior(0.5, 0.5), scale: logitScale, knots: evenly(-6, 6, 3)}},
		logLikelihood: func(at []float64) float64 { return 40 * math.Log1p(-at[0]) },
	}, "p", distuv.Beta{Alpha: 0.5, Beta: 40.5}.CDF)
}

// The needle holds 30% of the mass, and no first node sees any of it.
func TestNeedleBesideABroadPeak(t *testing.T) {
	broad, needle := distuv.Normal{Mu: -20, Sigma: 1}, distuv.Normal{Mu: 31.4159, Sigma: 1e-7}
	heavy := distuv.StudentsT{Mu: needle.Mu, Sigma: needle.Sigma, Nu: 20}
	wantTruth(t, integrand{
		axes:          []axis{covering("x", uniformPrior(-1e6, 1e6), linearScale, evenly(-50, 50, 7))},
		logLikelihood: func(at []float64) float64 { return math.Log(0.7*broad.Prob(at[0]) + 0.3*heavy.Prob(at[0])) },
	}, "x", func(x float64) float64 { return 0.7*broad.CDF(x) + 0.3*heavy.CDF(x) })
}

// The likelihood is level over nearly all of the prior, which keeps half of the mass.
func TestPeakOnAPlateau(t *testing.T) {
	peak, plateau := distuv.Normal{Mu: 3e-9, Sigma: 1e-9}, distuv.Normal{Sigma: 100}
	wantTruth(t, integrand{
		axes:          []axis{covering("x", normalPrior(0, 100), linearScale, evenly(0, 2e-8, 5))},
		logLikelihood: func(at []float64) float64 { return math.Log1p(peak.Prob(at[0]) / plateau.Prob(0)) },
	}, "x", func(x float64) float64 { return (peak.CDF(x) + plateau.CDF(x)) / 2 })
}

func TestThinRidge(t *testing.T) {
	wide := uniformPrior(-1e3, 1e3)
	f := integrand{
		axes: []axis{
			covering("x", wide, linearScale, []float64{-1, 1}),
			covering("y", wide, linearScale, []float64{-1, 1}),
		},
		logLikelihood: func(at []float64) float64 { return -square(at[0])/2 - square((at[1]-at[0])/0.01)/2 },
	}
	wantTruth(t, f, "y", distuv.Normal{Sigma: math.Hypot(1, 0.01)}.CDF)
}

// Under a level prior for the mean and a gamma prior for the precision, the mean follows Student's t.
func TestNormalSample(t *testing.T) {
	for _, unit := range []float64{1e-9, 1, 1e9} {
		y := floats.ScaleTo(make([]float64, 5), unit, []float64{101, 102, 103, 104, 105})
		mu := []coefficient{{name: "mu", prior: uniformPrior(-1e12, 1e12)}}
		given := func(at []float64) *system {
			s := triangulate(mu, [][]float64{{1, 1, 1, 1, 1}, slices.Clone(y)})
			s.weigh(1 / math.Sqrt(at[0]))
			return &s
		}
		f := integrand{
			axes: []axis{{name: "precision", prior: gammaPrior(2, 3), scale: logScale, knots: logKnots(0.1, 10)}},
			logLikelihood: func(at []float64) float64 {
				s := given(at)
				return s.logVolume(1e12) - s.residual/2 + 2.5*math.Log(at[0])
			},
			given: func(at []float64) conditional { return given(at) },
			inner: []string{"mu"},
		}
		shape, rate := 2+2.0, 3+5*square(unit)
		wantTruth(t, f, "precision", distuv.Gamma{Alpha: shape, Beta: rate}.CDF)
		wantTruth(t, f, "mu", distuv.StudentsT{Mu: 103 * unit, Sigma: math.Sqrt(rate / shape / 5), Nu: 2 * shape}.CDF)
	}
}

func TestDiscreteParameter(t *testing.T) {
	d := distuv.Binomial{N: 20, P: 0.3}
	truth := Must((&Model{integrand: integrand{
		axes:          []axis{{name: "k", prior: discreteUniformPrior(0, 20), scale: wholeScale}},
		logLikelihood: func(at []float64) float64 { return d.LogProb(at[0]) },
	}}).Truth())
	for i, value := range []float64{2.5, 3.5, 5.5, 6.5, 8.5, 9.5} {
		WantNear(t, "the cut", truth[i].Value, value, 0)
		WantNear(t, "its probability", truth[i].Below, d.CDF(value), 1e-9)
	}
}

// A plain grid over all three parameters of a curve checks the coefficients' closed forms too.
func TestAgainstAPlainGrid(t *testing.T) {
	for _, heightPrior := range []prior{normalPrior(0, 2), uniformPrior(0, 1.5)} {
		b := newBuilder(rand.New(rand.NewPCG(1, 1)))
		x, basePrior := []float64{0, 0.5, 1, 2, 4}, normalPrior(1, 0.5)
		b.addAxis(axis{name: "rate", prior: uniformPrior(0.2, 3), scale: logScale, knots: logKnots(0.2, 3)}, 1)
		y := []float64{2.1, 1.4, 1.6, 0.8, 1.1}
		coefficients := []coefficient{{name: "base", prior: basePrior}, {name: "height", prior: heightPrior}}
		d := newDesign(regression{rows: 5, coefficients: coefficients, basis: func(at []float64, columns [][]float64) {
			copy(columns[1], tabulate(5, func(i int) float64 { return math.Exp(-at[0] * x[i]) }))
		}}, 1)
		d.y = y
		b.integrateOut(d, func([]float64) float64 { return 0.4 })

		const cells = 60
		names := []string{"rate", "base", "height"}
		ranges := [][2]float64{{0.2, 3}, {-0.6, 2.4}, {max(heightPrior.lo, -1.5), min(heightPrior.hi, 3.5)}}
		middle := func(k, i int) float64 { return ranges[k][0] + (ranges[k][1]-ranges[k][0])*(float64(i)+0.5)/cells }
		var marginals [3][cells]float64
		for cell := range cells * cells * cells {
			i, j, k := cell%cells, cell/cells%cells, cell/cells/cells
			rate, base, height := middle(0, i), middle(1, j), middle(2, k)
			logDensity := basePrior.logPDF(base) + heightPrior.logPDF(height)
			for row := range x {
				logDensity -= square((y[row]-base-height*math.Exp(-rate*x[row]))/0.4) / 2
			}
			for parameter, index := range []int{i, j, k} {
				marginals[parameter][index] += math.Exp(logDensity)
			}
		}
		for _, q := range Must((&Model{integrand: b.integrand}).Truth()) {
			k, below := slices.Index(names, q.Name), 0.0
			for i, mass := range marginals[k] {
				below += mass * clamp((q.Value-middle(k, i))/(middle(k, 1)-middle(k, 0))+0.5, 0, 1)
			}
			WantNear(t, fmt.Sprintf("P(%s < %g)", q.Name, q.Value), q.Below, below/floats.Sum(marginals[k][:]), 1.5e-3)
		}
	}
}

func TestGaussianIntegralFarInATail(t *testing.T) {
	for _, c := range []struct{ r, c, lo, hi float64 }{
		{1, 0, -20, 20}, {2, 1, 0, 1}, {0, 3, -5, 5}, {1e-9, 2, 0, 1}, {1, 50, 0, 1}, {1, -200, 0, 0.1},
	} {
		const n = 20_000
		step := (c.hi - c.lo) / n
		terms := tabulate(n, func(i int) float64 { return -square(c.r*(c.lo+step*(float64(i)+0.5))-c.c) / 2 })
		want := floats.LogSumExp(terms) + math.Log(step)
		WantNear(t, fmt.Sprint(c), logGaussianIntegral(c.r, c.c, c.lo, c.hi), want, 1e-5)
	}
}

// With no knot near it, and level ground around it, only the finer of two passes finds this peak.
func TestPassesThatDisagreeAreReported(t *testing.T) {
	f := integrand{
		axes:          []axis{{name: "x", prior: uniformPrior(0, 1), knots: []float64{0, 1}}},
		logLikelihood: func(at []float64) float64 { return 10 * math.Exp(-square((at[0]-0.219)/0.005)) },
	}
	if _, err := f.measure(resolutions[0], resolutions[1]); !errors.Is(err, ErrUnsettled) {
		t.Errorf("the error is %v", err)
	}
}

// The passes of Truth share many nodes. This grid has only the knots in common with them.
func TestEachFamilyAgreesOnAnotherGrid(t *testing.T) {
	for _, f := range slices.Concat(Tuning(), HeldOut()) {
		m := f.Model(3)
		truth := Must(m.Truth())
		for k, below := range m.onAnotherGrid(truth) {
			q := truth[k]
			WantNear(t, fmt.Sprintf("%s: P(%s < %g)", f.Name, q.Name, q.Value), q.Below, below, 2e-3)
		}
	}
}

// onAnotherGrid finds the probabilities again, with each gap between knots cut at its golden section.
func (f integrand) onAnotherGrid(truth []Quantile) []float64 {
	var names []string
	f.axes = slices.Clone(f.axes)
	for i, a := range f.axes {
		knots := slices.Sorted(slices.Values(a.knots))
		for j := range len(knots) - 1 {
			knots = append(knots, knots[j]+(knots[j+1]-knots[j])/math.Phi)
		}
		f.axes[i].knots, names = knots, append(names, a.name)
	}
	names = append(names, f.inner...)
	var cuts []cut
	for _, q := range truth {
		cuts = append(cuts, cut{slices.Index(names, q.Name), q.Value})
	}
	rough := (&pass{integrand: &f, resolution: resolutions[0], logEvidence: -inf}).run()
	return (&pass{integrand: &f, resolution: resolution{1, 1e-4}, cuts: cuts, logEvidence: rough.logMass}).run().shares
}
