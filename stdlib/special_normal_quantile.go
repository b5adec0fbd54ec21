package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// The numerators and denominators of Wichura (1988), "The percentage points of the normal distribution".
var (
	centralQuantile = [2]*ad.Func{
		ad.Polynomial(3.387132872796366608, 133.14166789178437745, 1971.5909503065514427, 13731.693765509461125,
			45921.953931549871457, 67265.770927008700853, 33430.575583588128105, 2509.0809287301226727),
		ad.Polynomial(1, 42.313330701600911252, 687.1870074920579083, 5394.1960214247511077,
			21213.794301586595867, 39307.89580009271061, 28729.085735721942674, 5226.495278852854561),
	}
	tailQuantile = [2]*ad.Func{
		ad.Polynomial(1.42343711074968357734, 4.6303378461565452959, 5.7694972214606914055, 3.64784832476320460504,
			1.27045825245236838258, 0.24178072517745061177, 0.0227238449892691845833, 7.7454501427834140764e-4),
		ad.Polynomial(1, 2.05319162663775882187, 1.6763848301838038494, 0.68976733498510000455,
			0.14810397642748007459, 0.0151986665636164571966, 5.475938084995344946e-4, 1.05075007164441684324e-9),
	}
	farQuantile = [2]*ad.Func{
		ad.Polynomial(6.6579046435011037772, 5.4637849111641143699, 1.7848265399172913358, 0.29656057182850489123,
			0.026532189526576123093, 0.0012426609473880784386, 2.71155556874348757815e-5, 2.01033439929228813265e-7),
		ad.Polynomial(1, 0.59983220655588793769, 0.13692988092273580531, 0.0148753612908506148525,
			7.868691311456132591e-4, 1.8463183175100546818e-5, 1.4215117583164458887e-7, 2.04426310338993978564e-15),
	}
)

// rationalInvPhi is the standard normal quantile without branches. Every normal draw goes through it.
func rationalInvPhi(p ad.Value) ad.Value {
	const centralWidth, tailOrigin, farOrigin = 0.425, 1.6, 5
	q, tail := p.Shift(-0.5), p.Min(num(1).Sub(p))
	r := tail.Log().Neg().Sqrt()
	isCentral, isFar := q.Abs().LessEqual(num(centralWidth)), num(farOrigin).Less(r)
	part := func(k int) ad.Value {
		outer := ad.Where(isFar, farQuantile[k].Apply(r.Shift(-farOrigin)), tailQuantile[k].Apply(r.Shift(-tailOrigin)))
		return ad.Where(isCentral, centralQuantile[k].Apply(num(centralWidth*centralWidth).Sub(q.Square())), outer)
	}
	ratio := ad.Where(tail.Equal(num(0)), num(math.Inf(1)), part(0).Div(part(1)))
	return ratio.Mul(ad.Where(isCentral, q, sideOf(q)))
}
