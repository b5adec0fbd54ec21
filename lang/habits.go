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
		{
			"|", "write or for a condition, logpdf(normal(mu, sigma), y) for a log density, " +
				"and a[g] for a group's effect",
		},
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
		{". $", "write sigma_y for sigma.y, exp(x) for np.exp(x) and transpose(X) for X.T; a file name goes in quotes"},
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
	case "datetime", "timestamp", "Date":
		return "date[N]"
	case "factor", "string", "category":
		return "index(J)[N]"
	case "corr_matrix", "cov_matrix", "sum_to_zero_vector":
		return name[:strings.LastIndexByte(name, '_')] + "[K]"
	case "cholesky_factor_corr", "cholesky_factor_cov":
		return strings.Replace(name, "_factor", "", 1) + "[K]"
	}
	return ""
}

func foreignVariable(name string) string {
	switch strings.ToLower(name) {
	case "true", "false":
		return "write 1 for true and 0 for false"
	case "infinity":
		return "write inf"
	case "na", "nan", "null":
		return "to find missing data, write missing(x)"
	case "none":
		return "nothing is broadcast; to repeat a vector, write rows(v, n)"
	case "e":
		return "write exp(x) for e^x"
	}
	if isType(name) {
		return "a type follows a colon, as in y: " + name + "[N]"
	}
	return ""
}

// foreignFunction returns the call to write for a function of another language.
func foreignFunction(name string, lib Library) string {
	if instead := renamedFunction(name); instead != "" {
		return instead
	}
	// Stan makes the functions of a distribution with suffixes.
	if i := strings.LastIndexByte(name, '_'); i > 0 {
		dist := renamedFunction(name[:i])
		if lib.Has(name[:i]) {
			dist = name[:i] + "(…)"
		}
		if dist != "" {
			return distributionFunction(name[i+1:], dist)
		}
	}
	// R makes them with prefixes, and BUGS writes the density after a ~.
	dist := abbreviatedDistribution(name[1:])
	switch {
	case dist == "":
		return ""
	case name == "dnorm":
		return "normal(mean, sd), or normal(mean, precision=…) for the form of BUGS and JAGS"
	case name[0] == 'd':
		return dist
	}
	return distributionFunction(name[:1], dist)
}

func distributionFunction(affix, dist string) string {
	switch affix {
	case "lpdf", "lpmf", "lupdf", "lupmf":
		return "logpdf(" + dist + ", y)"
	case "cdf", "p":
		return "cdf(" + dist + ", y)"
	case "lcdf":
		return "logcdf(" + dist + ", y)"
	case "lccdf":
		return "logccdf(" + dist + ", y)"
	case "q":
		return "quantile(" + dist + ", p)"
	case "rng", "r":
		return "x ~ " + dist + " or draw(" + dist + "), in the predict block"
	}
	return ""
}

func abbreviatedDistribution(name string) string {
	return map[string]string{
		"norm": "normal(mean, sd)", "lnorm": "lognormal(meanlog, sdlog)", "unif": "uniform(lo, hi)",
		"exp": "exponential(rate)", "gamma": "gamma(shape, rate)", "beta": "beta(a, b)",
		"t": "student_t(df, loc, scale)", "cauchy": "cauchy(loc, scale)", "logis": "logistic(loc, scale)",
		"chisq": "chi_square(df)", "weibull": "weibull(shape, scale)", "bern": "bernoulli(p)",
		"binom": "binomial(n, p)", "bin": "binomial(n, p)", "pois": "poisson(rate)", "geom": "geometric(p)",
		"nbinom": "neg_binomial(mean=…, phi=…)", "cat": "categorical(p)", "mnorm": "mvnormal(mean, precision=…)",
		"mvnorm": "mvnormal(mean, cov)", "dirch": "dirichlet(alpha)",
	}[name]
}

func renamedFunction(name string) string {
	return map[string]string{
		"bernoulli_logit":       "bernoulli(logit=…)",
		"bernoulli_logit_glm":   "bernoulli(logit=alpha + X @ beta)",
		"binomial_logit":        "binomial(n, logit=…)",
		"categorical_logit":     "categorical(logit=…)",
		"multinomial_logit":     "multinomial(logit=…)",
		"poisson_log":           "poisson(log=…)",
		"poisson_log_glm":       "poisson(log=alpha + X @ beta)",
		"normal_id_glm":         "normal(alpha + X @ beta, sigma)",
		"neg_binomial_2":        "neg_binomial(mean=…, phi=…)",
		"neg_binomial_2_log":    "neg_binomial(log=…, phi=…)",
		"beta_proportion":       "beta(mean=…, concentration=…)",
		"std_normal":            "normal(0, 1)",
		"gaussian":              "normal(mean, sd)",
		"double_exponential":    "laplace(loc, scale)",
		"multi_normal":          "mvnormal(mean, cov)",
		"multi_normal_cholesky": "mvnormal(mean, chol=…)",
		"multi_normal_prec":     "mvnormal(mean, precision=…)",
		"multi_student_t":       "mv_student_t(df, loc, scale)",
		"lkj_corr":              "lkj(eta)",
		"lkj_corr_cholesky":     "lkj_cholesky(eta)",
		"N":                     "normal(mean, sd)",
		"flat":                  "a declaration alone, such as mu: real, for a flat prior",
		"dflat":                 "a declaration alone, such as mu: real, for a flat prior",
		"Flat":                  "a declaration alone, such as mu: real, for a flat prior",
		"TruncatedNormal":       "truncated(normal(mean, sd), lo, hi)",
		"NegativeBinomial":      "neg_binomial(mean=…, phi=…)",
		"InverseGamma":          "inv_gamma(shape, scale)",
		"ZeroInflatedPoisson":   "zero_inflated(p, poisson(rate))",
		"NormalMixture":         "mixture(weights, [normal(m1, s1), normal(m2, s2)])",
		"LKJCholeskyCov":        "lkj_cholesky(eta), with a prior of their own for the scales",
		"Wald":                  "inv_gaussian(mean, shape)",
		"inverse_gaussian":      "inv_gaussian(mean, shape)",
		"ExGaussian":            "exp_mod_normal(loc, scale, rate), where rate is 1 / nu",
		"log_mix":               "logpdf(mixture(weights, [d1, d2]), y)",

		"inv_logit": "sigmoid(x)", "invlogit": "sigmoid(x)", "ilogit": "sigmoid(x)", "expit": "sigmoid(x)",
		"plogis":        "sigmoid(x)",
		"log_inv_logit": "log_sigmoid(x)", "log1p_exp": "softplus(x)", "log1m": "log1p(-x)", "ln": "log(x)",
		"square": "x^2", "inv": "1 / x", "fabs": "abs(x)", "fmin": "min(a, b)", "fmax": "max(a, b)",
		"pmin": "min(a, b)", "pmax": "max(a, b)", "tgamma": "gamma_fn(x)", "ifelse": "where(condition, a, b)",
		"variance": "var(x)", "std": "sd(x)", "scale": "standardize(x)", "cumulative_sum": "cumsum(x)",

		"rep_vector": "fill(x, n)", "rep_row_vector": "fill(x, n)", "rep_array": "fill(x, n)", "rep": "fill(x, n)",
		"rep_matrix": "fill(x, n, k), or rows(v, n)", "c": "a list, [1, 2, 3]", "seq": "a:b or linspace(a, b, n)",
		"range": "a:b, which includes both ends", "length": "len(x)", "num_elements": "len(x)",
		"nrow": "size(X, 1)", "ncol": "size(X, 2)", "cols": "size(X, 2)",
		"cbind": "columns(a, b)", "append_col": "columns(a, b)", "append_row": "concat(a, b)",

		"t": "transpose(X), or student_t(df, loc, scale)", "dot_product": "dot(a, b)", "inprod": "dot(a, b)",
		"dot_self": "dot(x, x)",
		"chol":     "cholesky(A)", "cholesky_decompose": "cholesky(A)", "diag_matrix": "diag(v)",
		"identity_matrix":   "eye(n)",
		"diag_pre_multiply": "diag(v) @ A", "quad_form_diag": "diag(v) @ A @ diag(v)", "log_determinant": "logdet(A)",
		"gp_exp_quad_cov": "cov_exp_quad(x, sd, length)", "ode_rk45": "ode(f, y0, times)",
		"ode_bdf":            "ode(f, y0, times)",
		"integrate_ode_rk45": "ode(f, y0, times)", "integrate_ode_bdf": "ode(f, y0, times)",
		"log_diff_exp": "logsubexp(a, b)", "logdiffexp": "logsubexp(a, b)", "expm": "matrix_exp(A)",
		"eigenvalues_sym": "eigenvalues(A)", "eigen": "eigenvalues(A)", "kronecker": "kron(A, B)",
		"pi": "pi, without brackets", "e": "exp(1)", "negative_infinity": "-inf", "positive_infinity": "inf",
		"to_vector": "reshape(X, n); vectors and arrays are the same", "step": "x >= 0", "equals": "a == b",
		"Deterministic": "name = value, which is saved with each draw", "Potential": "target += and the log density",
		"switch": "where(condition, a, b)", "factor": "g: index(J)[N] in the data block", "isnan": "missing(x)",
	}[name]
}
