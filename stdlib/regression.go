package stdlib

func regressionEntries() []Entry {
	terms := Param{Name: "x", Variadic: true}
	x, at := Param{Name: "x", kind: vector}, Param{Name: "at", Optional: true, NameOnly: true}
	return []Entry{
		arrayEntry("design", "design(1, [2, 3, 5], [2, 3, 5]^2)",
			"A matrix of predictors with named columns. 1 is the intercept, a vector or a matrix gives its own "+
				"columns, labels give one for each level but the first, and cross gives an interaction. "+
				"Levels that no other term accounts for keep their column.",
			defineDesign, terms).with(Traits{layout: termAxes, Role: Design, Derived: true}),
		arrayEntry("cross", "cross([1, 2], [[1, 10], [2, 20]])",
			"Of labels, a label for each combination that occurs, such as A:a. With numbers among them, and "+
				"within design, the products of its arguments' columns.",
			defineCross, terms).with(Traits{layout: termAxes, Role: Interaction, Derived: true}),
		arrayEntry("bspline", "bspline(1:6, 5)",
			"A cubic B-spline basis for the data x, with a row for each value and df columns, 4 or more. "+
				"Every row sums to 1, so the basis includes an intercept. The knots lie at evenly spaced quantiles "+
				"of the distinct values, and past the outer ones the cubics go on. "+
				"With at=, the basis of x at other points.",
			defineSpline, x, Param{Name: "df", kind: natural}, at).
			with(Traits{layout: splineAxes, Role: Spline, Derived: true}),
		arrayEntry("smooth", "smooth(1:6, 5, at=[2.5, 7])",
			"The k - 2 columns that are left of k cubic B-splines without their constant and linear parts. "+
				"Weights u ~ normal(0, tau) penalise the integral of the squared second derivative, and give a "+
				"curve whose typical size is tau. Past the range of x it is straight. "+
				"With at=, the basis of x at other points.",
			defineSmooth, x, Param{Name: "k", kind: natural}, at).
			with(Traits{layout: splineAxes, Role: Spline, Derived: true}),
	}
}
