package stdlib

import (
	"math"
	"math/rand/v2"

	"github.com/mcl-lang/mcl/ad"
)

// A stream stretches one uniform number into as many as a rejection sampler
// needs, so that a draw stays a pure function of its noise.
type stream struct{ source rand.PCG }

func newStream(u float64) (s stream) {
	s.source.Seed(math.Float64bits(u), math.Float64bits(u))
	return s
}

func (s *stream) uniform() float64 { return (float64(s.source.Uint64()>>12) + 0.5) / (1 << 52) }

// gamma draws with rate 1 and a finite shape of 1 or more (Marsaglia and Tsang 2000).
func (s *stream) gamma(shape float64) float64 {
	d := shape - 1./3
	c := 1 / (3 * math.Sqrt(d))
	for {
		z, u := invPhiAt(s.uniform()), s.uniform()
		step := c * z
		excess := step * (3 + step*(3+step)) // (1 + step)³ − 1
		if step > -1 && (u < 1-0.0331*z*z*z*z || math.Log(u) < z*z/2+d*(3*math.Log1p(step)-excess)) {
			return d + d*excess
		}
	}
}

// fewEvents is the expected count below which it is quickest to walk up the cdf.
const fewEvents = 30

// walk draws a count from the chance of 0, and the ratio of the chance of k + 1 to that of k.
func (s *stream) walk(chance float64, ratio func(k float64) float64) (k float64) {
	for u := s.uniform() - chance; u > 0; k++ {
		chance *= ratio(k)
		if chance == 0 {
			break
		}
		u -= chance
	}
	return k
}

// binomial halves the trials at their median, which is a beta variate, until few
// successes are left to count (Knuth, volume 2, 3.4.1).
func (s *stream) binomial(n, p float64) float64 {
	switch {
	case p > 0.5:
		return n - s.binomial(n, 1-p)
	case n*p < fewEvents:
		return s.walk(math.Exp(n*math.Log1p(-p)), func(k float64) float64 { return (n - k) / (k + 1) * p / (1 - p) })
	}
	half := math.Ceil(n / 2)
	median := 1 / (1 + s.gamma(n+1-half)/s.gamma(half))
	if median > p {
		return s.binomial(half-1, p/median)
	}
	return half + s.binomial(n-half, (p-median)/(1-median))
}

// poisson skips most of the arrivals with one gamma variate (Ahrens and Dieter 1974).
func (s *stream) poisson(rate float64) float64 {
	if rate < fewEvents {
		return s.walk(math.Exp(-rate), func(k float64) float64 { return rate / (k + 1) })
	}
	skipped := math.Floor(rate * 0.875)
	time := s.gamma(skipped)
	if time > rate {
		return s.binomial(skipped-1, rate/time)
	}
	return skipped + s.poisson(rate-time)
}

// vonMises draws an angle about 0 from a wrapped Cauchy envelope (Best and Fisher
// 1979), in half angles so that nothing cancels when kappa is large.
func (s *stream) vonMises(kappa float64) float64 {
	// The density over the envelope is c e⁻ᶜ up to a factor, for c = ½ + 2 kappa sin²(angle / 2).
	width := 1 / math.Hypot(1, 2*math.Sqrt(kappa))
	for {
		t := width * math.Tan(math.Pi*(s.uniform()-0.5))
		c := 0.5 + kappa*(2*t*t/(1+t*t))
		if s.uniform() < c*math.Exp(1-c) {
			return 2 * math.Atan(t)
		}
	}
}

func isSize(x float64) bool { return x >= 0 && x <= math.MaxFloat64 }

// The samplers take a uniform number, then their arguments.
var (
	logGammaSampler = &ad.Func{Eval: func(u, shape, _ float64) float64 {
		s := newStream(u)
		switch {
		case !isSize(shape):
			return math.NaN()
		case shape < 1:
			return math.Log(s.gamma(shape+1)) + math.Log(s.uniform())/shape
		}
		return math.Log(s.gamma(shape))
	}}
	binomialSampler = &ad.Func{Eval: func(u, n, p float64) float64 {
		if !isSize(n) || n != math.Floor(n) || !(p >= 0 && p <= 1) {
			return math.NaN()
		}
		s := newStream(u)
		return s.binomial(n, p)
	}}
	poissonSampler = &ad.Func{Eval: func(u, rate, _ float64) float64 {
		if !isSize(rate) {
			return math.NaN()
		}
		s := newStream(u)
		return s.poisson(rate)
	}}
	vonMisesSampler = &ad.Func{Eval: func(u, kappa, _ float64) float64 {
		if !isSize(kappa) {
			return math.NaN()
		}
		s := newStream(u)
		return s.vonMises(kappa)
	}}
)

// drawLogGamma returns the logs of gamma variates with rate 1, which do not underflow where the shape is small.
func drawLogGamma(noise Noise, shape ad.Value, dims []int) ad.Value {
	return logGammaSampler.Apply(noise(dims...), shape)
}

// drawWidening returns the factors that turn normal variates into Student's t.
func drawWidening(noise Noise, df ad.Value, dims []int) ad.Value {
	half := df.Scale(0.5).Min(num(1e30))
	return half.Log().Sub(drawLogGamma(noise, half, dims)).Scale(0.5).Exp()
}

// drawBinomial returns the successes in n trials.
func drawBinomial(noise Noise, n, p ad.Value, dims []int) ad.Value {
	return binomialSampler.Apply(noise(dims...), n, p)
}
