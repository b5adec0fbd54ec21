package quadrature

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"
)

// A builder collects a model's text and its integrand side by side, and makes the random choices.
type builder struct {
	*rand.Rand
	integrand
	data, priors, likelihood []string
	simulated                point
	// window is the range from which x was drawn.
	window [2]float64
}

func newBuilder(rng *rand.Rand) *builder { return &builder{Rand: rng, simulated: point{}} }

func (b *builder) source() string {
	block := func(name string, lines []string) string {
		return name + " {\n  " + strings.Join(lines, "\n  ") + "\n}\n"
	}
	return block("data", b.data) + block("prior", b.priors) + block("likelihood", b.likelihood)
}

// column writes data into the model, and returns the values as they were written.
func (b *builder) column(name, typ string, values []float64) []float64 {
	written := tabulate(len(values), func(i int) float64 { return round(values[i], 9) })
	texts := make([]string, len(values))
	for i, x := range written {
		texts[i] = strconv.FormatFloat(x, 'g', 9, 64)
	}
	b.data = append(b.data, fmt.Sprintf("%s: %s[%d] = [%s]", name, typ, len(values), strings.Join(texts, ", ")))
	return written
}

// constant is like column, for one round number.
func (b *builder) constant(name string, value float64) float64 {
	value = round(value, 2)
	b.data = append(b.data, fmt.Sprintf("%s = %g", name, value))
	return value
}

// declare writes a parameter's prior.
func (b *builder) declare(name string, p prior, simulated float64) {
	b.simulated[name] = []float64{simulated}
	if p.typ != "" {
		name += ": " + p.typ
	}
	b.priors = append(b.priors, name+" ~ "+p.text)
}

func (b *builder) addAxis(a axis, simulated float64) {
	b.declare(a.name, a.prior, simulated)
	b.axes = append(b.axes, a)
}

func (b *builder) observe(format string, args ...any) {
	b.likelihood = append(b.likelihood, fmt.Sprintf(format, args...))
}

func (b *builder) between(lo, hi float64) float64 { return lo + (hi-lo)*b.Float64() }

func (b *builder) logBetween(lo, hi float64) float64 { return lo * math.Pow(hi/lo, b.Float64()) }

func (b *builder) count(lo, hi float64) int { return int(b.logBetween(lo, hi+1)) }

func (b *builder) chance(p float64) bool { return b.Float64() < p }

func (b *builder) oneOf(values ...float64) float64 { return values[b.IntN(len(values))] }

func (b *builder) oneOfPriors(priors ...prior) prior { return priors[b.IntN(len(priors))] }

func (b *builder) poisson(mean float64) float64 {
	return distuv.Poisson{Lambda: mean, Src: b.Rand}.Rand()
}

func (b *builder) binomial(n, p float64) float64 {
	return distuv.Binomial{N: n, P: p, Src: b.Rand}.Rand()
}

func (b *builder) gamma(shape, rate float64) float64 {
	return distuv.Gamma{Alpha: shape, Beta: rate, Src: b.Rand}.Rand()
}

// counts draws a column in which at least two counts are above 0. With fewer, a vague gamma prior leaves much of the
// posterior below the least float.
func (b *builder) counts(name string, n int, draw func(i int) float64) []float64 {
	for {
		y := tabulate(n, draw)
		if positives(y) >= 2 {
			return b.column(name, "int", y)
		}
	}
}

func positives(values []float64) (n float64) {
	for _, x := range values {
		if x > 0 {
			n++
		}
	}
	return n
}

// unit returns the size of a measurement. Half are of everyday sizes.
func (b *builder) unit() float64 {
	if b.chance(0.5) {
		return round(b.logBetween(0.1, 1000), 1)
	}
	return round(b.logBetween(1e-9, 1e9), 1)
}

// design writes n increasing values of x, which are evenly spaced or random.
func (b *builder) design(n int, lo, hi float64) []float64 {
	b.window = [2]float64{lo, hi}
	x := evenly(lo, hi, n)[1:]
	if b.chance(0.5) {
		x = tabulate(n, func(int) float64 { return b.between(lo, hi) })
		slices.Sort(x)
	}
	return b.column("x", "real", x)
}

// round keeps so many significant digits.
func round(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}
