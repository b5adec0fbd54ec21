package lang

import "slices"

func typeNames() []string {
	return []string{
		"real", "positive", "int", "index", "simplex", "ordered", "positive_ordered", "sum_to_zero",
		"unit_vector", "corr", "cov", "cholesky_corr", "cholesky_cov",
	}
}

func isType(name string) bool { return slices.Contains(typeNames(), name) }
