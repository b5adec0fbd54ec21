package lang

import "strings"

// This file holds what people write out of habit from Stan, R, BUGS and Python, and what to write instead.

// foreignSymbol returns the symbol of another language that text starts with, if any.
func foreignSymbol(text string) (symbol, help string) {
	if strings.HasPrefix(text, "!=") {
		return "", ""
	}
	// A symbol comes before those that it starts with.
	for _, habit := range [...]struct{ symbols, help string }{
		{"** .^", "a power is written x^2"},
		{"//", "a comment starts with #, and whole division is floor(a / b)"},
		{"/*", "a comment starts with # and runs to the end of its line"},
		{"&& &", "write and"},
		{"||", "write or"},
		{"|", "write or for a condition, and logpdf(normal(mu, sigma), y) for a log density"},
		{"!", "write not"},
		{"~= <> ≠", "write !="},
		{"=< ≤", "write <="},
		{"≥", "write >="},
		{":=", "assign with ="},
		{".* ./", "* and / work elementwise; the matrix product is @"},
		{"%*%", "the matrix product is @"},
		{"%%", "the remainder is a % b"},
		{"%/%", "write floor(a / b)"},
		{"“ ” „ ‘ ’ `", `text goes in straight double quotes: "a"`},
		{"'", `text goes in double quotes, "a"; a transpose is transpose(X)`},
		{"?", "to choose between values, write where(condition, a, b)"},
		{"..", "a range is written 1:N"},
		{". $", "a name has only letters, digits and _, and a function needs no prefix"},
		{`\`, "a line that ends with an operator continues; to solve a system, write solve(A, b)"},
		{"− – —", "write the plain minus sign, -"},
		{"× · ⋅", "write *"},
		{"∼ ˜", "write the plain tilde, ~"},
		{"²", "write ^2"},
		{"∞", "write inf"},
	} {
		for symbol := range strings.SplitSeq(habit.symbols, " ") {
			if strings.HasPrefix(text, symbol) {
				return symbol, habit.help
			}
		}
	}
	return "", ""
}

func foreignBlock(name string) string {
	switch name {
	case "parameters", "transformed parameters":
		return "parameters, their priors and values computed from them go in prior"
	case "model":
		return "priors go in prior, and the model of the data in likelihood"
	case "transformed data":
		return "values computed from data go in data"
	case "generated quantities":
		return "quantities computed for each draw go in predict"
	case "functions":
		return "define each function between the blocks: fn f(x) = 2 * x"
	}
	return ""
}

// foreignType returns the type to write for one of another language.
func foreignType(name string) string {
	switch name {
	case "vector", "row_vector", "array":
		return "real[N]"
	case "matrix":
		return "real[N, K]"
	case "float", "double", "numeric", "number":
		return "real"
	case "integer":
		return "int"
	case "bool", "boolean", "logical":
		return "int(0, 1)"
	case "factor", "string", "category":
		return "index(J)[N]"
	case "corr_matrix", "cov_matrix", "sum_to_zero_vector":
		return name[:strings.LastIndexByte(name, '_')] + "[K]"
	case "cholesky_factor_corr", "cholesky_factor_cov":
		return strings.Replace(name, "_factor", "", 1) + "[K]"
	}
	return ""
}
