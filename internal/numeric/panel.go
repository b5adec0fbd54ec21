package numeric

import (
	"math"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/internal/vec"
)

// nodes is the number of points in a panel. They include its edges, so that no jump can hide there.
const nodes = 16

// A grading says how a panel's nodes u, from 0 to 1, are spread over x.
type grading int

const (
	even      grading = iota // x = origin + width u
	singular                 // x = origin + width u⁸, which smooths a power of x - origin
	unbounded                // x = origin + width / u⁴
)

// A panel is a stretch on which the integrand is taken for a polynomial in u (Clenshaw and Curtis 1960).
type panel struct {
	grading       grading
	origin, width float64
	lo, hi        float64
	// halvings counts those that have led to it.
	halvings int

	// series has the coefficients of the integral from u = 0: of Chebyshev's polynomials in 2u - 1, or once isInPowers
	// is set, of the powers of that. size is the integral of the absolute value.
	series           [nodes + 1]float64
	isInPowers       bool
	value, size, err float64
	// badEdge is -1 or 1 if the integrand is not finite at lo or at hi.
	badEdge int
}

func evenPanel(a, b float64, halvings int) panel {
	return panel{origin: min(a, b), width: math.Abs(b - a), lo: min(a, b), hi: max(a, b), halvings: halvings}
}

func singularPanel(edge, other float64) panel {
	return panel{grading: singular, origin: edge, width: other - edge, lo: min(edge, other), hi: max(edge, other)}
}

// unboundedPanel starts at origin + width, and goes on that way for ever.
func unboundedPanel(origin, width float64) panel {
	near, far := origin+width, math.Copysign(math.Inf(1), width)
	return panel{grading: unbounded, origin: origin, width: width, lo: min(near, far), hi: max(near, far)}
}

// A rule has the nodes, and the matrix that takes values there to Chebyshev coefficients.
type rule struct {
	u         [nodes]float64
	transform [nodes][nodes]float64
}

var chebyshev = sync.OnceValue(func() *rule {
	const degree = nodes - 1
	halfAtEnds := func(i int) float64 {
		if i%degree == 0 {
			return 0.5
		}
		return 1
	}
	r := new(rule)
	for j := range nodes {
		angle := math.Pi * float64(degree-j) / degree
		r.u[j] = (1 + math.Cos(angle)) / 2
		for k := range nodes {
			r.transform[k][j] = 2 * halfAtEnds(j) * halfAtEnds(k) * math.Cos(float64(k)*angle) / degree
		}
	}
	return r
})

// place returns the x of a node, and the size of its derivative.
func (p *panel) place(u float64) (x, jacobian float64) {
	fourth := u * u * u * u
	switch {
	case p.grading == even && u == 1:
		return p.hi, p.width
	case p.grading == even:
		return p.origin + p.width*u, p.width
	case u == 0:
		return p.origin + p.width, 0
	case p.grading == unbounded:
		return p.origin + p.width/fourth, 4 * math.Abs(p.width) / (fourth * u)
	}
	x = p.origin + p.width*fourth*fourth
	if x == p.origin {
		x = math.Nextafter(x, x+p.width)
	}
	return x, 8 * math.Abs(p.width) * fourth * fourth / u
}

// fit evaluates the integrand, with y as working memory. It reports whether that is finite, but for the edges.
func (p *panel) fit(f func([]float64), y *[nodes]float64) bool {
	r := chebyshev()
	var jacobians [nodes]float64
	for j, u := range r.u {
		y[j], jacobians[j] = p.place(u)
	}
	f(y[:])
	for j := range y {
		y[j] *= jacobians[j]
	}
	lost := 0.0
	if p.grading != even {
		lost = dropExtremes(y)
	}
	for _, edge := range []int{nodes - 1, 0} {
		if !vec.Finite(y[edge]) {
			y[edge], p.badEdge = 0, min(edge, 2)-1
		}
	}
	var c [nodes + 2]float64
	for k := range nodes {
		for j, weight := range &r.transform[k] {
			c[k] += weight * y[j]
		}
		p.size += math.Abs(y[k]) * (r.u[min(k+1, nodes-1)] - r.u[max(k-1, 0)]) / 2
	}
	p.err = (math.Abs(c[nodes-3])+math.Abs(c[nodes-2])+math.Abs(c[nodes-1]))/8 + lost
	if p.badEdge != 0 {
		p.err = math.Inf(1)
	}
	c[0] *= 2
	for k, sign := 1, 1.0; k <= nodes; k, sign = k+1, -sign {
		p.series[k] = (c[k-1] - c[k+1]) / float64(4*k)
		p.series[0] += sign * p.series[k]
		p.value += (1 + sign) * p.series[k]
	}
	return vec.Finite(p.size)
}

// dropExtremes clears the values of a graded panel that are so far out that they are not finite, as those of
// exp(x) / (1 + exp(x))² and of x / (exp(x) - 1) are. It returns a bound on what that loses, if they were dying away.
func dropExtremes(y *[nodes]float64) (lost float64) {
	y[0] = 0
	first := 1
	for ; first < nodes-1 && !vec.Finite(y[first]); first++ {
		y[first] = 0
	}
	if first == 1 {
		return 0
	}
	return math.Abs(y[first]) * chebyshev().u[first]
}

// below returns the integral from lo to x.
func (p *panel) below(x float64) float64 {
	u := (x - p.origin) / p.width
	switch p.grading {
	case singular:
		u = math.Sqrt(math.Sqrt(math.Sqrt(u)))
	case unbounded:
		u = 1 / math.Sqrt(math.Sqrt(u))
	}
	if !p.isInPowers {
		p.toPowers()
	}
	// Estrin's scheme, whose steps need not wait for each other.
	t, c := 2*u-1, &p.series
	t2 := t * t
	t4 := t2 * t2
	low := (c[0] + c[1]*t) + (c[2]+c[3]*t)*t2 + ((c[4]+c[5]*t)+(c[6]+c[7]*t)*t2)*t4
	high := (c[8] + c[9]*t) + (c[10]+c[11]*t)*t2 + ((c[12]+c[13]*t)+(c[14]+c[15]*t)*t2+c[16]*t4)*t4
	part := low + high*(t4*t4)
	if (p.width > 0) == (p.grading == unbounded) {
		return p.value - part
	}
	return part
}

// toPowers is Clenshaw's recurrence, on polynomials. It loses no digits, since the series has converged.
func (p *panel) toPowers() {
	var next, last [nodes + 1]float64
	for k := nodes; k >= 0; k-- {
		factor := float64(1 + min(k, 1))
		last[0] = p.series[k] - last[0]
		for j := 1; j <= nodes-k; j++ {
			last[j] = factor*next[j-1] - last[j]
		}
		next, last = last, next
	}
	p.series, p.isInPowers = next, true
}

// canSplit reports whether float64 can tell apart the nodes of its parts.
func (p *panel) canSplit() bool {
	if p.grading == unbounded {
		return math.Abs(p.width) < 1e290
	}
	return p.hi-p.lo > max(1e-13*max(math.Abs(p.lo), math.Abs(p.hi)), 1e-280)
}

// split returns the two parts that replace it, given the edges that the first panels had.
func (p *panel) split(edges []float64) (a, b panel) {
	// An edge that is still the worst place after so many halvings is likely singular.
	const patience = 3
	middle := p.lo/2 + p.hi/2
	switch {
	case p.grading == unbounded:
		return evenPanel(p.origin+p.width, p.origin+4*p.width, 0), unboundedPanel(p.origin, 4*p.width)
	case p.grading == singular:
		far := p.lo
		if p.width > 0 {
			far = p.hi
		}
		return singularPanel(p.origin, p.origin+p.width/8), evenPanel(p.origin+p.width/8, far, 0)
	case p.badEdge < 0 || p.halvings >= patience && slices.Contains(edges, p.lo):
		return singularPanel(p.lo, middle), evenPanel(middle, p.hi, 0)
	case p.badEdge > 0 || p.halvings >= patience && slices.Contains(edges, p.hi):
		return evenPanel(p.lo, middle, 0), singularPanel(p.hi, middle)
	}
	return evenPanel(p.lo, middle, p.halvings+1), evenPanel(middle, p.hi, p.halvings+1)
}
