package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func multivariateGroups() []group {
	categories := func() []Entry { return append(categoryEntries(), multinomialEntries()...) }
	vectors := func() []Entry { return append(vectorDistEntries(), isingEntry(), icarEntry()) }
	combined := func() []Entry {
		return append(slices.Concat(mixtureEntries(), truncationEntries(), hmmEntries()), weightedEntry())
	}
	return []group{
		{"Distributions of categories", categories, Distributes},
		{"Distributions of vectors", vectors, Distributes},
		{"Distributions of matrices", matrixDistEntries, Distributes},
		{"Distributions made of others", combined, Distributes},
	}
}

func vectorDistEntries() []Entry {
	matrix := func(name string) Param {
		p := formParam(name, Cov)
		p.Or = []Param{formParam("chol", CholeskyCov), formParam("precision", Cov)}
		return p
	}
	return []Entry{{
		Name: "mvnormal", Params: []Param{{Name: "mean", domain: finite}, matrix("cov")},
		Help: "The multivariate normal distribution. In place of the covariance, " +
			"give its lower Cholesky factor or its inverse. A number as the mean stands for every element.",
		Example: "logpdf(mvnormal([1, 0], [[2, 0.6], [0.6, 1]]), [0.5, 1])",
		define: func(c *call) (Value, error) {
			return elliptical(c, c.get("mean"), c.either("cov", "chol", "precision"), normalRadial)
		},
	}, {
		Name: "mv_student_t", Params: []Param{
			{Name: "df", domain: positiveOrInfinite}, {Name: "loc", domain: finite}, matrix("scale"),
		},
		Help: "The multivariate Student t distribution, whose covariance is scale * df / (df - 2). " +
			"In place of the scale matrix, give its lower Cholesky factor or its inverse.",
		Example: "logpdf(mv_student_t(4, [1, 0], [[2, 0.6], [0.6, 1]]), [0.5, 1])",
		define: func(c *call) (Value, error) {
			return elliptical(c, c.get("loc"), c.either("scale", "chol", "precision"), studentRadial(c.array("df")))
		},
	}, {
		Name: "dirichlet", Params: []Param{{Name: "alpha", kind: vectors, domain: positive}},
		Help:    "The Dirichlet distribution of a simplex, with mean alpha / sum(alpha).",
		Example: "logpdf(dirichlet([2, 3, 4]), [0.2, 0.5, 0.3])",
		define:  dirichlet,
	}}
}

// A radial is a distribution of vectors that is the same in every direction.
type radial struct {
	logPDF func(u ad.Value) ad.Value
	draw   func(noise Noise, shape []int) ad.Value
	normal bool
}

var normalRadial = radial{
	logPDF: func(u ad.Value) ad.Value {
		return u.Square().SumLast().Scale(-0.5).Shift(-0.5 * float64(lastLength(u)) * math.Log(2*math.Pi))
	},
	draw:   func(noise Noise, shape []int) ad.Value { return invPhi(noise(shape...)) },
	normal: true,
}

func studentRadial(df ad.Value) radial {
	halfDF := df.Scale(0.5)
	return radial{
		logPDF: func(u ad.Value) ad.Value {
			half, energy := float64(lastLength(u))/2, u.Square().SumLast().Scale(0.5)
			constant := logRisingRatio(halfDF, num(half)).Shift(-half * math.Log(2*math.Pi))
			return only(positive.holds(df), constant.Sub(scaledLog1p(energy, halfDF, num(half))))
		},
		draw: func(noise Noise, shape []int) ad.Value {
			lead := leading(shape, 1)
			widening := drawWidening(noise, stretch(df, lead), lead)
			return normalRadial.draw(noise, shape).Mul(spreadLast(widening, shape[len(shape)-1]))
		},
	}
}

// elliptical shifts and stretches a radial distribution.
func elliptical(c *call, loc, matrix given, standard radial) (Value, error) {
	k := lastLength(matrix.Array)
	s := new(span).array(loc, 1).array(matrix, 2).array(c.get("df"), 0)
	if loc.Array.Rank() > 0 && lastLength(loc.Array) != k {
		s.err = clash(loc.position, matrix.position)
	}
	if s.err != nil {
		return Value{}, s.err
	}
	root, valid := matrix.Array, allows(CholeskyCov, matrix.Array)
	if !c.has("chol") {
		root, valid = eachMatrix(root, ad.Value.Cholesky), allows(Cov, root)
	}
	whiten, color, logVolume := ad.Value.SolveLower, ad.Value.MatMul, halfLogDet(root)
	if c.has("precision") {
		whiten = func(l, x ad.Value) ad.Value { return x.MatMul(l) }
		color, logVolume = ad.Value.SolveLowerT, logVolume.Neg()
	}
	eachRow := func(f func(l, x ad.Value) ad.Value, x ad.Value) ad.Value {
		b := newBatch(leading(x.Shape(), 1), root, x)
		return b.close(f(b.open(root, 2), b.open(x, 1)))
	}
	d := &Dist{Name: c.entry.Name, Shape: append(s.lead, k), Event: 1}
	var onGrid func(x ad.Value) ad.Value
	if c.has("cov") {
		onGrid = gridNormal(matrix.Array)
	}
	d.logPDF = func(x ad.Value) ad.Value {
		shape := widerOf(d.Shape, x.Shape())
		residual := x.Broadcast(shape...).Sub(stretch(loc.Array, shape))
		if onGrid != nil && residual.Rank() == 1 {
			return onGrid(residual)
		}
		return only(valid, standard.logPDF(eachRow(whiten, residual)).Sub(logVolume))
	}
	d.draw = func(noise Noise, shape []int) ad.Value {
		return stretch(loc.Array, shape).Add(eachRow(color, standard.draw(noise, shape)))
	}
	d.mean = func() ad.Value {
		if df := c.array("df"); df.Valid() {
			return meanIf(stretch(spreadLast(num(1).Less(df), k), d.Shape), stretch(loc.Array, d.Shape))
		}
		return loc.Array
	}
	if root.Rank() == 2 {
		scale := root
		if c.has("precision") {
			inverse := root.SolveLower(assemble(num(1).Broadcast(k), num(0).Broadcast(triangle(k).size()), false))
			scale = inverse.Transpose().MatMul(inverse).Cholesky()
		}
		d.Standard = &Standard{
			Loc: loc.Array.Broadcast(widerOf([]int{k}, loc.Array.Shape())...), Scale: scale,
			Triangular: true, Normal: standard.normal,
			LogPDF: func(u ad.Value) ad.Value { return only(valid, standard.logPDF(u)) },
		}
	}
	return Value{Dist: d}, nil
}

func dirichlet(c *call) (Value, error) {
	alpha := c.array("alpha")
	d := &Dist{Name: c.entry.Name, Shape: alpha.Shape(), Event: 1, Support: Constraint{Form: Simplex}}
	d.logPDF = func(x ad.Value) ad.Value {
		shape := widerOf(d.Shape, x.Shape())
		x = x.Broadcast(shape...)
		if isModest(alpha) {
			return alpha.Shift(-1).Broadcast(shape...).MulZ(x.Log()).SumLast().Add(
				lgamma(alpha.SumLast()).Sub(lgamma(alpha).SumLast()))
		}
		return only(allLast(positive.holds(alpha)), dirichletSaddle(x, x.Log(), alpha))
	}
	d.draw = func(noise Noise, shape []int) ad.Value {
		return logSoftmax(drawLogGamma(noise, alpha.Broadcast(shape...), shape)).Exp()
	}
	d.mean = func() ad.Value { return sharesOf(alpha) }
	return Value{Dist: d}, c.needsElements(c.get("alpha"))
}

// sharesOf scales each vector to a sum of 1.
func sharesOf(x ad.Value) ad.Value { return x.Div(spreadLast(x.SumLast(), lastLength(x))) }
