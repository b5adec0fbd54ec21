package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// Pow returns aᵇ. A negative base may have a whole exponent. The shapes must be equal, or one a number.
func Pow(a, b ad.Value) ad.Value {
	const longestProduct = 16
	k, fixed := b.Float()
	if fixed && b.Rank() > a.Rank() {
		a = a.Broadcast(b.Shape()...)
	}
	switch {
	case fixed && k == 2:
		return a.Square()
	case a.IsConst() && b.IsConst():
	case fixed && math.Abs(k) <= longestProduct && 2*k == math.Floor(2*k):
		return powerByProducts(a, k)
	case a.IsPositive(), a.IsConst() && !slices.ContainsFunc(a.Floats(), math.Signbit):
		return powerByLogs(a, b)
	}
	return anyPower.Apply(a, b)
}

// powerByLogs returns aᵇ for a ≥ 0. Whole powers of a whole number are rounded, so that 2^k can be a count.
func powerByLogs(a, b ad.Value) ad.Value {
	y := b.MulZ(a.Log()).Exp()
	if base, fixed := a.Float(); !fixed || base != math.Floor(base) {
		return y
	}
	isWhole := b.Floor().Abs().Equal(b).Mul(y.Less(num(0x1p52)))
	return y.Add(ad.Where(isWhole, y.Shift(0.5).Floor().Sub(y), num(0)).Detach())
}

// powerByProducts returns aᵏ, where 2k is whole.
func powerByProducts(a ad.Value, k float64) ad.Value {
	switch {
	case k < 0:
		return num(1).Div(powerByProducts(a, -k))
	case k == 0:
		return num(1).Broadcast(a.Shape()...)
	case k == 0.5:
		return a.Sqrt()
	case math.Mod(k, 2) == 0:
		return powerByProducts(a, k/2).Square()
	}
	return a.Mul(powerByProducts(a, k-1))
}

// power is math.Pow, which is wrong for a subnormal base on amd64, because math.Log is.
func power(a, b float64) float64 {
	const lift = 0x1p64
	if a > 0 && a < 0x1p-1022 && math.Abs(b) < 2 {
		return math.Pow(a*lift, b) / math.Pow(lift, b)
	}
	return math.Pow(a, b)
}

var anyPower = func() *ad.Func {
	f := &ad.Func{Eval: func(a, b, _ float64) float64 { return power(a, b) }}
	f.Partial = func(i int, x []ad.Value, y ad.Value) ad.Value {
		if i == 0 {
			return x[1].MulZ(f.Apply(x[0], x[1].Shift(-1)))
		}
		return y.MulZ(x[0].Log())
	}
	return f
}()

// Mod returns the remainder of floored division, which has the sign of b. Shapes are as for Pow.
func Mod(a, b ad.Value) ad.Value { return flooredMod.Apply(a, b) }

var flooredMod = &ad.Func{
	Eval: func(a, b, _ float64) float64 {
		r := math.Mod(a, b)
		switch {
		case r == 0:
			return 0 // never -0
		case r < 0 != (b < 0):
			return r + b
		}
		return r
	},
	Partial: func(i int, x []ad.Value, y ad.Value) ad.Value {
		if i == 0 {
			return num(1).Broadcast(y.Shape()...)
		}
		return y.Sub(x[0]).Div(x[1]).Shift(0.5).Floor()
	},
}
