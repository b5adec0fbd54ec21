package vec

import "fmt"

// String names an elementwise kernel or a reduction, for printed graphs.
func (op Op) String() string {
	names := [...]string{
		Copy: "copy", Neg: "neg", Abs: "abs", Floor: "floor", Sqrt: "sqrt", Exp: "exp", ExpNegAbs: "exp_neg_abs",
		Log: "log", Log1p: "log1p", Add: "add", Sub: "sub", Mul: "mul", Div: "div", MulZ: "mulz", DivZ: "divz",
		Max: "max", Min: "min", Less: "less", LessEqual: "less_equal", Equal: "equal", Sigmoid: "sigmoid",
		Softplus: "softplus", Where: "where", MulAdd: "mul_add", MulSub: "mul_sub", NegMulAdd: "neg_mul_add",
		MulZAdd: "mulz_add", Sum: "sum", SumMul: "sum_mul", SumMulZ: "sum_mulz", SumLog: "sum_log",
		SumSoftplus: "sum_softplus",
	}
	if int(op) < len(names) {
		return names[op]
	}
	return fmt.Sprintf("kernel %d", uint8(op))
}
