package quadrature

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// A prior is a distribution, both as text and in Go. Its numbers are rounded as a person would write them.
type prior struct {
	text string
	// typ is the declared type, where the distribution alone does not give the limits.
	typ    string
	lo, hi float64
	// bulk holds most of the mass.
	bulk [2]float64
	// logPDF is valid between the limits. It is not normalised again for a declared type.
	logPDF func(x float64) float64
	// mean and precision serve a linear coefficient, whose prior is normal or level between the limits.
	mean, precision float64
}

var inf = math.Inf(1)

func normalPrior(mean, sd float64) prior {
	mean, sd = round(mean, 4), round(sd, 2)
	return prior{
		text: fmt.Sprintf("normal(%g, %g)", mean, sd), lo: -inf, hi: inf, bulk: [2]float64{mean - 3*sd, mean + 3*sd},
		logPDF: distuv.Normal{Mu: mean, Sigma: sd}.LogProb, mean: mean, precision: 1 / square(sd),
	}
}

func cauchyPrior(scale float64) prior {
	scale = round(scale, 2)
	return prior{
		text: fmt.Sprintf("cauchy(0, %g)", scale), lo: -inf, hi: inf, bulk: [2]float64{-3 * scale, 3 * scale},
		logPDF: func(x float64) float64 { return -math.Log(math.Pi * scale * (1 + square(x/scale))) },
	}
}

func halfNormalPrior(sd float64) prior {
	return folded(normalPrior(0, sd), fmt.Sprintf("half_normal(%g)", round(sd, 2)))
}

func halfCauchyPrior(scale float64) prior {
	return folded(cauchyPrior(scale), fmt.Sprintf("half_cauchy(%g)", round(scale, 2)))
}

// folded returns the distribution of the absolute value, for a prior that is symmetric about 0.
func folded(p prior, text string) prior {
	whole := p.logPDF
	p.text, p.lo, p.bulk[0] = text, 0, p.bulk[1]/100
	p.logPDF = func(x float64) float64 { return whole(x) + math.Ln2 }
	return p
}

func uniformPrior(lo, hi float64) prior {
	lo, hi = round(lo, 6), round(hi, 6)
	level := -math.Log(hi - lo)
	p := prior{
		text: fmt.Sprintf("uniform(%g, %g)", lo, hi), lo: lo, hi: hi, bulk: [2]float64{lo, hi},
		logPDF: func(float64) float64 { return level },
	}
	if lo == 0 {
		p.bulk[0] = hi / 100
	}
	return p
}

func lognormalPrior(median, sd float64) prior {
	d := distuv.LogNormal{Mu: round(math.Log(median), 4), Sigma: sd}
	return prior{
		text: fmt.Sprintf("lognormal(%g, %g)", d.Mu, sd), hi: inf,
		bulk: [2]float64{d.Quantile(0.001), d.Quantile(0.999)}, logPDF: d.LogProb,
	}
}

func gammaPrior(shape, rate float64) prior {
	rate = round(rate, 2)
	constant, typical := shape*math.Log(rate)-lgamma(shape), max(shape, 1)/rate
	return prior{
		text: fmt.Sprintf("gamma(%g, %g)", shape, rate), hi: inf, bulk: [2]float64{typical / 10, typical * 3},
		logPDF: func(x float64) float64 { return constant + (shape-1)*math.Log(x) - rate*x },
	}
}

func exponentialPrior(rate float64) prior {
	p := gammaPrior(1, rate)
	p.text = fmt.Sprintf("exponential(%g)", round(rate, 2))
	return p
}

func betaPrior(a, b float64) prior {
	d := distuv.Beta{Alpha: round(a, 2), Beta: round(b, 2)}
	return prior{text: fmt.Sprintf("beta(%g, %g)", d.Alpha, d.Beta), hi: 1, logPDF: d.LogProb}
}

func bernoulliPrior(p float64) prior {
	return prior{text: fmt.Sprintf("bernoulli(%g)", p), hi: 1, logPDF: distuv.Bernoulli{P: p}.LogProb}
}

func discreteUniformPrior(lo, hi int) prior {
	return prior{
		text: fmt.Sprintf("discrete_uniform(%d, %d)", lo, hi), lo: float64(lo), hi: float64(hi),
		logPDF: func(float64) float64 { return -math.Log(float64(hi - lo + 1)) },
	}
}

// above restricts a prior by the type of its parameter.
func (p prior) above(lo float64) prior {
	p.lo = round(lo, 6)
	p.typ = fmt.Sprintf("real(%g, inf)", p.lo)
	return p
}

func (p prior) bounded() bool { return p.lo > -inf || p.hi < inf }
