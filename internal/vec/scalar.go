package vec

import "math"

// A Scalar is an elementwise kernel on single numbers. It ignores the arguments that it does not need.
type Scalar func(a, b, c float64) float64

// Scalar returns the definition of an elementwise kernel.
func (op Op) Scalar() Scalar { return scalars[op] }

var scalars = [opCount]Scalar{
	Copy:      func(a, _, _ float64) float64 { return a },
	Neg:       func(a, _, _ float64) float64 { return -a },
	Abs:       func(a, _, _ float64) float64 { return math.Abs(a) },
	Floor:     func(a, _, _ float64) float64 { return math.Floor(a) },
	Sqrt:      func(a, _, _ float64) float64 { return math.Sqrt(a) },
	Exp:       func(a, _, _ float64) float64 { return math.Exp(a) },
	ExpNegAbs: func(a, _, _ float64) float64 { return math.Exp(-math.Abs(a)) },
	Log:       func(a, _, _ float64) float64 { return math.Log(a) },
	Log1p:     func(a, _, _ float64) float64 { return math.Log1p(a) },
	Add:       func(a, b, _ float64) float64 { return a + b },
	Sub:       func(a, b, _ float64) float64 { return a - b },
	Mul:       func(a, b, _ float64) float64 { return a * b },
	Div:       func(a, b, _ float64) float64 { return a / b },
	MulZ:      func(a, b, _ float64) float64 { return mulZ(a, b) },
	DivZ:      func(a, b, _ float64) float64 { return where(a, a/b, 0) },
	Max:       func(a, b, _ float64) float64 { return max(a, b) },
	Min:       func(a, b, _ float64) float64 { return min(a, b) },
	Less:      func(a, b, _ float64) float64 { return truth(a < b) },
	LessEqual: func(a, b, _ float64) float64 { return truth(a <= b) },
	Equal:     func(a, b, _ float64) float64 { return truth(a == b) },
	Sigmoid:   func(a, b, _ float64) float64 { return where(truth(a > 0), 1, b) / (1 + b) },
	Softplus:  func(a, b, _ float64) float64 { return max(a, 0) + math.Log1p(b) },
	Where:     where,
	MulAdd:    func(a, b, c float64) float64 { return a*b + c },
	MulSub:    func(a, b, c float64) float64 { return a*b - c },
	NegMulAdd: func(a, b, c float64) float64 { return c - a*b },
	MulZAdd:   func(a, b, c float64) float64 { return mulZ(a, b) + c },
}

func mulZ(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

func where(a, b, c float64) float64 {
	if a == 0 {
		return c
	}
	return b
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
