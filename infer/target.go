// Package infer draws from a log density. It knows nothing of the language: a
// [Target] can be a compiled model, or any function written in Go.
//
// Chains run in packs of eight, one in each lane of a vector. Every chain is a
// state machine that asks for one gradient at a time, so no lane waits for
// another's trajectory to end.
package infer

import (
	"math/rand/v2"

	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/lanes"
	"github.com/mcl-lang/mcl/internal/vec"
)

// Lanes is the number of points that a target evaluates at once.
const Lanes = vec.Lanes

// A Target is a log density on all of ℝᵈ, for use by one goroutine.
type Target interface {
	Dim() int
	// Eval computes the log density and its gradient at Lanes points. Coordinate i
	// of point l is x[i*Lanes+l], and so for grad. A density of zero is -Inf or NaN.
	Eval(x, logp, grad []float64)
}

// A Plain is a target that can leave its gradient out.
type Plain interface {
	LogDensity(x, logp []float64)
}

// A Costed is a target that knows what its gradient costs.
type Costed interface {
	// Cost returns the rough time for one point, in nanoseconds.
	// It must not be a measurement, or the draws would depend on it.
	Cost() float64
}

// A Threaded is a target that can use several threads for one evaluation. That must not change its results.
type Threaded = lanes.Threaded

// A Reporter is a target that saves other values than its coordinates.
type Reporter interface {
	// Report returns the values to save, laid out like x, and valid until its next call.
	Report(x []float64, rng *rand.Rand) []float64
}

// A Pairing is a Reporter that draws some parameters afresh for each point, so that their draws are independent.
type Pairing interface {
	// PairDraws has them lie to opposite sides of their mean in each two neighbouring lanes (antithetic variates;
	// Hammersley and Morton 1956). That makes means far more precise, and spreads less so.
	PairDraws()
}

// A Mapped is a target whose mass has been searched for. For any other, [Sample] searches blindly.
type Mapped interface {
	Target
	Map() *search.Map
	// FromMap changes points of the map, laid out as in Eval, to the target's coordinates.
	FromMap(x []float64)
}

// An Explainer is a target that can say what is wrong at a single point.
type Explainer interface {
	// Explain says why a chain cannot start at x.
	Explain(x []float64) error
	// Fault says what makes the density zero at x, if it can.
	Fault(x []float64) string
}

// A Centrable is a target whose coordinates make its effects standard normals, whatever its other parameters are, if
// all that is known of some values beyond their prior is like one observation m of each, with an error of 1/k.
// Warm-up finds the k and m that fit.
type Centrable interface {
	// Centring returns the k and the m of each such value that it starts with.
	Centring() (k, m []float64)
	SetCentring(k, m []float64)
	// Uncentre changes points to coordinates that do not depend on the centring, and Centre changes them back.
	// It takes their gradients, and returns what they show of the values, which is valid until its next call.
	Uncentre(x, grad []float64) Pulls
	Centre(x []float64)
}

// Pulls say what some points show of the values of a [Centrable]. They are laid out like the points.
type Pulls struct {
	// Pull is the derivative by each value of all but its prior. Scale is that of the prior, or 0 if it has none alone.
	Value, Pull, Scale []float64
}

// Pointwise returns a target that calls f for each point. The function fills in
// the gradient and returns the log density.
func Pointwise(dim int, f func(x, grad []float64) float64) Target {
	return &pointwise{f, make([]float64, dim), make([]float64, dim)}
}

type pointwise struct {
	f       func(x, grad []float64) float64
	x, grad []float64
}

func (p *pointwise) Dim() int { return len(p.x) }

func (p *pointwise) Eval(x, logp, grad []float64) {
	for l := range Lanes {
		getLane(p.x, x, l)
		logp[l] = p.f(p.x, p.grad)
		setLane(grad, l, p.grad)
	}
}

func getLane(dst, wide []float64, l int) {
	for i := range dst {
		dst[i] = wide[i*Lanes+l]
	}
}

func setLane(wide []float64, l int, src []float64) {
	for i, x := range src {
		wide[i*Lanes+l] = x
	}
}
