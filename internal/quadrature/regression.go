package quadrature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A regression has normal noise about a mean that is linear in some coefficients, given the axes added before it.
type regression struct {
	rows int
	// mean is the text of the mean.
	mean         string
	coefficients []coefficient
	// basis fills the column that each coefficient multiplies. A column that it leaves alone holds ones.
	basis func(at []float64, columns [][]float64)
	// signal is the size of the effect that the noise is compared with.
	signal float64
	// errorBars is the chance that the noise is given as data, and is no parameter.
	errorBars float64
}

// free returns a coefficient with a normal prior.
func (b *builder) free(name string, value, spread float64) coefficient {
	return coefficient{name, value, b.realPrior(style(b.IntN(2)), value, spread)}
}

// last returns a coefficient with a prior of any style. It must end the list, since it may be bounded.
func (b *builder) last(name string, value, spread float64) coefficient {
	return coefficient{name, value, b.realPrior(b.style(), value, spread)}
}

// amplitude is like last, for a coefficient that is known to be positive.
func (b *builder) amplitude(name string, value float64) coefficient {
	return coefficient{name, value, b.oneOfPriors(b.realPrior(tight, value, value/4).above(0),
		halfNormalPrior(b.vagueUnit(value)*b.oneOf(10, 100)), uniformPrior(0, b.wideLimit(value)))}
}

// height is like last, for a positive coefficient whose prior may or may not say so.
func (b *builder) height(name string, value float64) coefficient {
	if b.chance(0.5) {
		return b.amplitude(name, value)
	}
	return b.last(name, value, value/4)
}

// noiseFor returns the noise at which an effect on n rows is anything from doubtful to very clear.
func (b *builder) noiseFor(signal float64, n int) float64 {
	standardErrors := b.logBetween(3, 15)
	if b.chance(0.5) {
		standardErrors = b.logBetween(15, 500)
	}
	return signal * math.Sqrt(float64(n)) / standardErrors
}

// noise adds the spread of normal noise, as a standard deviation or a precision. The residuals are at most about
// the given size. It returns the argument of normal, and the function that turns the axis into a standard deviation.
func (b *builder) noise(sigma, most float64) (argument string, sd func(float64) float64) {
	if b.chance(0.85) {
		b.magnitude("sigma", sigma, sigma/2, max(most, 2*sigma))
		return "sigma", func(sigma float64) float64 { return sigma }
	}
	precision := 1 / square(sigma)
	b.addAxis(axis{
		name: "precision", prior: gammaPrior(0.001, 0.001/b.vagueUnit(precision)), scale: logScale,
		knots: logKnots(1/square(max(most, 2*sigma)), 4*precision),
	}, precision)
	return "precision=precision", func(precision float64) float64 { return 1 / math.Sqrt(precision) }
}

// regress simulates the data of a regression, and completes the model.
func (b *builder) regress(r regression) {
	shape := tabulate(len(b.axes), func(i int) float64 { return b.simulated[b.axes[i].name][0] })
	d := newDesign(r, len(shape))
	d.fill(shape)
	y := make([]float64, r.rows)
	for j, c := range r.coefficients {
		b.declare(c.name, c.prior, c.value)
		floats.AddScaled(y, c.value, d.columns[j])
	}
	sigma := b.noiseFor(r.signal, r.rows)
	errors := slices.Repeat([]float64{sigma}, r.rows)
	hasErrorBars := b.chance(r.errorBars)
	if hasErrorBars {
		errors = b.column("error", "real", tabulate(r.rows, func(int) float64 { return sigma * b.between(0.7, 1.4) }))
		d.weights = tabulate(r.rows, func(i int) float64 { return 1 / errors[i] })
	}
	d.y = b.column("y", "real", tabulate(r.rows, func(i int) float64 { return y[i] + errors[i]*b.NormFloat64() }))

	argument, sigmaAt := "error", func([]float64) float64 { return 1 }
	if !hasErrorBars {
		var sd func(float64) float64
		argument, sd = b.noise(sigma, floats.Norm(d.y, inf))
		sigmaAt = func(at []float64) float64 { return sd(at[len(shape)]) }
	}
	b.observe("y ~ normal(%s, %s)", r.mean, argument)
	b.integrateOut(d, sigmaAt)
}

// integrateOut makes the integrand of a regression.
func (b *builder) integrateOut(d *design, sigmaAt func(at []float64) float64) {
	b.logLikelihood = func(at []float64) float64 {
		s, sigma := d.system(at), sigmaAt(at)
		s.weigh(sigma)
		return s.logVolume(s.lastPrior().hi) - s.residual/2 - float64(d.rows)*math.Log(sigma)
	}
	b.given = func(at []float64) conditional {
		s := d.system(at)
		s.weigh(sigmaAt(at))
		return &s
	}
	b.inner = (&system{coefficients: d.coefficients}).judged()
}

// A design gives the system of a regression at any values of its axes. It keeps the last one, which serves for every
// size of the noise.
type design struct {
	regression
	// weights is nil if the rows have no error bars.
	y, weights []float64
	columns    [][]float64
	ones       []float64
	shape      []float64
	kept       *system
}

func newDesign(r regression, axes int) *design {
	d := &design{regression: r, shape: make([]float64, axes), ones: slices.Repeat([]float64{1}, r.rows)}
	for range len(r.coefficients) + 1 {
		d.columns = append(d.columns, make([]float64, r.rows))
	}
	return d
}

func (d *design) fill(at []float64) {
	for _, column := range d.columns {
		copy(column, d.ones)
	}
	d.basis(at, d.columns)
}

func (d *design) system(at []float64) system {
	if d.kept != nil && slices.Equal(d.shape, at[:len(d.shape)]) {
		return *d.kept
	}
	copy(d.shape, at)
	d.fill(at)
	copy(d.columns[len(d.coefficients)], d.y)
	if d.weights != nil {
		for _, column := range d.columns {
			floats.Mul(column, d.weights)
		}
	}
	d.kept = new(triangulate(d.coefficients, d.columns))
	return *d.kept
}
