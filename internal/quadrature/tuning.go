package quadrature

// Tuning returns the families that may guide work on the samplers.
func Tuning() []Family {
	return []Family{
		{"decay", "curve", decay},
		{"saturation", "curve", saturation},
		{"inclusion", "curve", inclusion},
		{"logistic_growth", "curve", logisticGrowth},
		{"power_law", "curve", powerLaw},
		{"gaussian_line", "peak", gaussianLine},
		{"student_location", "peak", studentLocation},
		{"lorentzian_line", "peak", lorentzianLine},
		{"cauchy_location", "peak", cauchyLocation},
		{"line_or_none", "peak", lineOrNone},
		{"sinusoid", "period", sinusoid},
		{"phase", "period", phase},
		{"damped_wave", "period", dampedWave},
		{"trend_and_cycle", "period", trendAndCycle},
		{"step", "change point", step},
		{"rate_switch", "change point", rateSwitch},
		{"broken_stick", "change point", brokenStick},
		{"level_shift", "change point", levelShift},
		{"poisson_trend", "count", poissonTrend},
		{"overdispersed", "count", overdispersed},
		{"zero_inflated", "count", zeroInflated},
		{"dose_response", "count", doseResponse},
		{"meta_analysis", "hierarchy", metaAnalysis},
		{"beta_binomial", "hierarchy", betaBinomial},
		{"random_intercepts", "hierarchy", randomIntercepts},
		{"gamma_poisson", "hierarchy", gammaPoisson},
	}
}
