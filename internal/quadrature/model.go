// Package quadrature makes small models whose posterior is known by numerical integration, and judges mcl's draws
// against it. The integrals share no code with mcl.
//
// Each family writes a model twice: as text, and as a likelihood in Go. At most three parameters are integrated
// numerically. The others, such as linear coefficients and group effects, are integrated in closed form.
package quadrature

import (
	"hash/crc32"
	"math/rand/v2"
)

// A Family is a form of model. A seed decides its units, its data and its priors.
type Family struct {
	Name string
	// Kind is curve, peak, period, change point, count or hierarchy.
	Kind  string
	build func(*builder)
}

// A Model is one member of a family.
type Model struct {
	Family string
	Seed   uint64
	// Source is the text of the model, data included.
	Source string

	integrand
	// simulated has the values of the parameters that made the data.
	simulated point
}

// Model returns the member of the family that the seed decides.
func (f Family) Model(seed uint64) *Model {
	b := newBuilder(rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(f.Name))))))
	f.build(b)
	return &Model{Family: f.Name, Seed: seed, Source: b.source(), integrand: b.integrand, simulated: b.simulated}
}

// A point has the elements of each parameter.
type point map[string][]float64

// An integrand is a posterior in the form that quadrature needs. Its functions take a value for each axis, and are
// not safe for concurrent use.
type integrand struct {
	// axes are the parameters that are integrated numerically, the outermost first.
	axes []axis
	// logLikelihood has the other parameters integrated out. It may lack a constant.
	logLikelihood func(at []float64) float64
	// given returns the posterior of those others. It is nil if there are none.
	given func(at []float64) conditional
	// inner names those of their elements that are judged.
	inner []string
}

// A conditional is the posterior of the parameters that are integrated in closed form, given the rest.
type conditional interface {
	// cdf is the marginal distribution function of the element that inner[i] names.
	cdf(i int, x float64) float64
	// logPDF is the joint density, with which the likelihood can be compared with the model's text.
	logPDF(p point) float64
}
