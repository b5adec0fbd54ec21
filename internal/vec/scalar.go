package vec

import "math"

// A Scalar is an elementwise kernel on single numbers. It ignores the arguments that it does not need.
type Scalar func(a, b, c float64) float64

// Scalar returns the definition of an elementwise kernel.
func (op Op) Scalar() Scalar { return scalars[op] }

// Ln is math.Log, but right for subnormal numbers too.
func Ln(x float64) float64 { return scalarLog(x, 0, 0) }

// The generator finds these by name.

func scalarCopy(a, _, _ float64) float64      { return a }
func scalarNeg(a, _, _ float64) float64       { return -a }
func scalarAbs(a, _, _ float64) float64       { return math.Abs(a) }
func scalarFloor(a, _, _ float64) float64     { return math.Floor(a) }
func scalarSqrt(a, _, _ float64) float64      { return math.Sqrt(a) }
func scalarExpNegAbs(a, _, _ float64) float64 { return math.Exp(-math.Abs(a)) }
func scalarLog1p(a, _, _ float64) float64     { return math.Log1p(a) }
func scalarAdd(a, b, _ float64) float64       { return a + b }
func scalarSub(a, b, _ float64) float64       { return a - b }
func scalarMul(a, b, _ float64) float64       { return a * b }
func scalarDiv(a, b, _ float64) float64       { return a / b }
func scalarDivZ(a, b, _ float64) float64      { return scalarWhere(a, a/b, 0) }
func scalarMax(a, b, _ float64) float64       { return max(a, b) }
func scalarMin(a, b, _ float64) float64       { return min(a, b) }
func scalarLess(a, b, _ float64) float64      { return truth(a < b) }
func scalarLessEqual(a, b, _ float64) float64 { return truth(a <= b) }
func scalarEqual(a, b, _ float64) float64     { return truth(a == b) }
func scalarSigmoid(a, b, _ float64) float64   { return max(truth(a > 0), b) / (1 + b) }
func scalarSoftplus(a, b, _ float64) float64  { return max(a, 0) + math.Log1p(b) }
func scalarMulAdd(a, b, c float64) float64    { return a*b + c }
func scalarMulSub(a, b, c float64) float64    { return a*b - c }
func scalarNegMulAdd(a, b, c float64) float64 { return c - a*b }
func scalarMulZAdd(a, b, c float64) float64   { return scalarMulZ(a, b, 0) + c }

func scalarExp(a, _, _ float64) float64 {
	if a > 709 { // on amd64, math.Exp overflows from 709.44 instead of 709.78
		return math.Exp(a-1) * math.E
	}
	if a < -744 { // on arm64, it underflows from -744.79 instead of -745.13
		root := math.Exp(a / 2)
		return root * root
	}
	return math.Exp(a)
}

func scalarLog(a, _, _ float64) float64 {
	if a < 0x1p-1022 { // on amd64, math.Log is wrong for subnormal numbers
		return math.Log(a*0x1p54) - 54*math.Ln2
	}
	return math.Log(a)
}

func scalarMulZ(a, b, _ float64) float64 {
	product := a * b
	if math.IsNaN(product) && (a == 0 || b == 0) {
		return 0
	}
	return product
}

func scalarWhere(a, b, c float64) float64 {
	if a == 0 {
		return c
	}
	return b
}

func truth(holds bool) float64 {
	n := 0 // an integer is chosen without a branch
	if holds {
		n = 1
	}
	return float64(n)
}

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
