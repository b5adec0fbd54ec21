package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A correlation gives the correlations of pairs of points. Its total adds up a
// term for each coordinate, from how far the two points differ in it.
type correlation func(c *call, total func(term func(ad.Value) ad.Value) ad.Value) ad.Value

func covarianceEntries() []Entry {
	entry := func(name, more, formula string, r correlation, others ...Param) Entry {
		help := "The covariance matrix of a vector of points, or of a matrix with a row for each point: " + formula +
			" With to=, its columns are those other points."
		return arrayEntry(name, name+"([0, 1, 3], 2, 1.5"+more+")", help, r.define, append([]Param{
			{Name: "x", kind: vectors},
			{Name: "sd", kind: scalar, domain: nonNegative},
			{Name: "length", kind: scalar, domain: positive},
		}, append(others, Param{Name: "to", kind: vectors, Optional: true, NameOnly: true})...)...).
			with(Traits{layout: covarianceAxes})
	}
	return []Entry{
		entry("cov_exp_quad", "", "sd² exp(-d² / (2 length²)) at distance d.",
			func(c *call, total func(func(ad.Value) ad.Value) ad.Value) ad.Value {
				return total(ad.Value.Square).Mul(num(-0.5).Div(c.aboveZero("length").Square())).Exp()
			}),
		entry("cov_matern32", "", "sd² (1 + r) exp(-r) at distance d, with r = √3 d / length.",
			matern(3, 1.0/2, func(r ad.Value) ad.Value { return r.Shift(1) })),
		entry("cov_matern52", "", "sd² (1 + r + r² / 3) exp(-r) at distance d, with r = √5 d / length.",
			matern(5, 1.0/6, func(r ad.Value) ad.Value { return r.Scale(1.0 / 3).Shift(1).Mul(r).Shift(1) })),
		entry("cov_periodic", ", 4",
			"sd² exp(-2 s / length²), where s sums sin²(π d / period) over the differences d in each coordinate.",
			func(c *call, total func(func(ad.Value) ad.Value) ad.Value) ad.Value {
				frequency := num(math.Pi).Div(c.aboveZero("period"))
				s := total(func(d ad.Value) ad.Value { return sine(d.Mul(frequency)).Square() })
				return s.Mul(num(-2).Div(c.aboveZero("length").Square())).Exp()
			}, Param{Name: "period", kind: scalar, domain: positive}),
	}
}

// aboveZero returns an argument, with NaN for any parameter that is not above 0.
func (c *call) aboveZero(name string) ad.Value {
	return orNaN(num(0).Less(c.array(name)), c.array(name))
}

// matern is factor(r) exp(-r), which near 0 is 1 − curvature r².
func matern(twiceOrder, curvature float64, factor func(r ad.Value) ad.Value) correlation {
	return func(c *call, total func(func(ad.Value) ad.Value) ad.Value) ad.Value {
		squared, rate := total(ad.Value.Square), num(math.Sqrt(twiceOrder)).Div(c.aboveZero("length"))
		r := squared.Sqrt().Mul(rate)
		apart := factor(r).Mul(r.Neg().Exp())
		if squared.IsConst() {
			return apart
		}
		// The square root has no derivative where two points meet.
		return ad.Where(r.Less(num(1e-8)), squared.Mul(rate.Square().Scale(-curvature)).Shift(1), apart)
	}
}

// define works out each pair of points once.
func (r correlation) define(c *call) (ad.Value, error) {
	for _, g := range append(c.all("x"), c.all("to")...) {
		if g.Array.Rank() > 2 {
			return ad.Value{}, c.unfit(g.param.Name, "be a vector, or a matrix with a row for each point")
		}
		if err := finite.check(g.Array, g.position, "the "+g.param.Name+" of "+c.entry.Name); err != nil {
			return ad.Value{}, err
		}
	}
	x, to, variance := c.array("x"), c.array("to"), c.array("sd").Square()
	n := x.Shape()[0]
	if !to.Valid() {
		below := r.ofPairs(c, x, x, (sizeOf(n, n)-n)/2, triangle(n).cell)
		return assemble(variance.Broadcast(n), below.Mul(variance), true), nil
	}
	if !slices.Equal(x.Shape()[1:], to.Shape()[1:]) {
		return ad.Value{}, c.unfit("to", "have points with as many coordinates as those of x")
	}
	m := to.Shape()[0]
	return r.ofPairs(c, x, to, sizeOf(n, m), func(i int) (int, int) { return i / m, i % m }).Mul(variance).Reshape(n,
		m), nil
}

// ofPairs returns the correlations of count pairs of a point in x and one in y.
func (r correlation) ofPairs(c *call, x, y ad.Value, count int, pair func(i int) (inX, inY int)) ad.Value {
	coordinates := sizeOf(x.Shape()[1:]...)
	return r(c, func(term func(ad.Value) ad.Value) ad.Value {
		sum := num(0).Broadcast(count)
		for k := range coordinates {
			first := x.Take(func(i int) int { row, _ := pair(i); return row*coordinates + k }, count)
			second := y.Take(func(i int) int { _, row := pair(i); return row*coordinates + k }, count)
			sum = sum.Add(term(first.Sub(second)))
		}
		return sum
	})
}
