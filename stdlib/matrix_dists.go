package stdlib

import (
	"fmt"
	"math"

	"github.com/mcl-lang/mcl/ad"
)

func matrixDistEntries() []Entry {
	eta := []Param{{Name: "eta", kind: elementwise, domain: positive}}
	dfAndScale := []Param{{Name: "df", domain: finite}, formParam("scale", Cov)}
	return []Entry{{
		Name: "lkj", Params: eta,
		Help: "The LKJ distribution of a correlation matrix, whose size is the outcome's. " +
			"It is uniform at eta = 1, and a greater eta favours weak correlations.",
		Example: "logpdf(lkj(2), [[1, 0.3], [0.3, 1]])",
		define:  func(c *call) (Value, error) { return lkj(c, Corr) },
	}, {
		Name: "lkj_cholesky", Params: eta,
		Help: "The distribution of the Cholesky factor of an LKJ matrix. " +
			"Its density is over the elements below the diagonal.",
		Example: "logpdf(lkj_cholesky(2), [[1, 0], [0.6, 0.8]])",
		define:  func(c *call) (Value, error) { return lkj(c, CholeskyCorr) },
	}, {
		Name: "wishart", Params: dfAndScale,
		Help: "The Wishart distribution of a K by K covariance matrix, with mean df * scale. " +
			"df must be above K - 1.",
		Example: "logpdf(wishart(5, [[2, 0.6], [0.6, 1]]), [[3, 1], [1, 2]])",
		define:  func(c *call) (Value, error) { return wishart(c, false) },
	}, {
		Name: "inv_wishart", Params: dfAndScale,
		Help: "The inverse Wishart distribution of a K by K covariance matrix, with mean scale / (df - K - 1). " +
			"df must be above K - 1.",
		Example: "logpdf(inv_wishart(5, [[2, 0.6], [0.6, 1]]), [[3, 1], [1, 2]])",
		define:  func(c *call) (Value, error) { return wishart(c, true) },
	}}
}

// plusEach adds each element of offsets to x, along a new last axis.
func plusEach(x, offsets ad.Value) ad.Value {
	shape := append(leading(x.Shape(), 0), offsets.Size())
	return spreadLast(x, offsets.Size()).Add(offsets.Broadcast(shape...))
}

// lkj follows Lewandowski, Kurowicka and Joe 2009: the partial correlations
// of column j (from 0) are independent, and beta on (-1, 1) with both shapes eta + (k-2-j)/2.
func lkj(c *call, formName Form) (Value, error) {
	eta, support := c.array("eta"), Constraint{Form: formName}
	d := &Dist{
		Name: c.entry.Name, Shape: append(leading(eta.Shape(), 0), anyLength, anyLength), Event: 2, Support: support,
	}
	d.logPDF = func(x ad.Value) ad.Value {
		k := lastLength(x)
		columns := max(k-1, 0)
		weighted := func(weights, x ad.Value) ad.Value { return weights.Broadcast(x.Shape()...).MulZ(x).SumLast() }
		logVolume := weighted(countdown(k-1, columns),
			lbeta(plusEach(eta, countdown(k-2, columns).Scale(0.5)), num(0.5)))
		jacobian := num(0)
		if formName == Corr {
			x = eachMatrix(x, ad.Value.Cholesky)
		} else {
			jacobian = weighted(countdown(k-1, k), diagonalOf(x).Log())
		}
		return only(positive.holds(eta), eta.Scale(2).Shift(-2).MulZ(halfLogDet(x)).Add(jacobian).Sub(logVolume))
	}
	d.draw = func(noise Noise, shape []int) ad.Value {
		cells := triangle(shape[len(shape)-1])
		shapes := plusEach(eta.Broadcast(leading(shape, 2)...), tabulate(cells.size(), func(i int) float64 {
			_, col := cells.cell(i)
			return float64(int(cells)-2-col) / 2
		}))
		// The free number of a partial correlation is the logit of its beta variate.
		free := drawLogGamma(noise, shapes, shapes.Shape()).Sub(drawLogGamma(noise, shapes, shapes.Shape()))
		x, _ := support.Constrain(free, shape)
		return x
	}
	return Value{Dist: d}, nil
}

func wishart(c *call, inverse bool) (Value, error) {
	df, scale := c.array("df"), c.array("scale")
	k := lastLength(scale)
	enough := &domain{
		need: fmt.Sprintf("above %d, one less than the size of the scale", k-1), holds: num(float64(k - 1)).Less,
	}
	if err := enough.check(df, c.get("df").position, "the df of "+c.entry.Name); err != nil {
		return Value{}, err
	}
	s := new(span).array(c.get("df"), 0).array(c.get("scale"), 2)
	root, halves := eachMatrix(scale, ad.Value.Cholesky), plusEach(df, countdown(0, k)).Scale(0.5)
	d := &Dist{Name: c.entry.Name, Shape: append(s.lead, k, k), Event: 2, Support: Constraint{Form: Cov}}
	d.logPDF = func(x ad.Value) ad.Value {
		own := eachMatrix(x, ad.Value.Cholesky)
		top, bottom := own, root
		if inverse {
			top, bottom = root, own
		}
		b := newBatch(leading(widerOf(d.Shape, x.Shape()), 2), own, root)
		trace := b.close(b.open(bottom, 2).SolveLower(b.open(top, 2)).Square().Sum())
		kernel := df.Mul(halfLogDet(top).Sub(halfLogDet(bottom))).Sub(halfLogDet(own).Scale(float64(k + 1))).Sub(
			trace.Scale(0.5))
		constant := lgamma(halves).SumLast().Add(df.Scale(float64(k) * math.Ln2 / 2)).Shift(
			float64(triangle(k).size()) * math.Log(math.Pi) / 2)
		return only(enough.holds(df).Mul(allows(Cov, scale)), kernel.Sub(constant))
	}
	// Bartlett's decomposition.
	d.draw = func(noise Noise, shape []int) ad.Value {
		lead := leading(shape, 2)
		diagonal := drawLogGamma(noise, halves.Broadcast(leading(shape, 1)...), leading(shape, 1)).Exp().Scale(2).Sqrt()
		below := normalRadial.draw(noise, append(lead, triangle(k).size()))
		b := newBatch(lead, diagonal, below, root)
		a, l := assemble(b.open(diagonal, 1), b.open(below, 1), false), b.open(root, 2)
		if inverse {
			return b.close(gram(a.SolveLower(l.Transpose()).Transpose()))
		}
		return b.close(gram(l.MatMul(a)))
	}
	return Value{Dist: d}, s.err
}
