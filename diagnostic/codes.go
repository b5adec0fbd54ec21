package diagnostic

// A Code names a kind of diagnostic. docs/diagnostics.md says what each means.
type Code string

// Draws, from sample and summary.
const (
	NoDraws        Code = "no_draws"
	NotANumber     Code = "not_a_number"
	TooFewDraws    Code = "too_few_draws"
	RHat           Code = "rhat"
	BulkESS        Code = "ess_bulk"
	TailESS        Code = "ess_tail"
	HeavyTail      Code = "heavy_tail"
	Divergences    Code = "divergences"
	ZeroDensity    Code = "zero_density"
	NoHit          Code = "no_hit"
	NeverMoved     Code = "never_moved"
	FrozenDiscrete Code = "frozen_discrete"
	Stalled        Code = "stalled"
	IterationLimit Code = "iteration_limit"
	TimeLimit      Code = "time_limit"
	Unjudged       Code = "unjudged"
	Improper       Code = "improper"
	SearchLimit    Code = "search_limit"
	SeveralPeaks   Code = "several_peaks"
	Funnel         Code = "funnel"
	Thinned        Code = "thinned"
	UnsureEvidence Code = "unsure_evidence"
	Approximate    Code = "approximate"
	UnusedSetting  Code = "unused_setting"
	ParetoK        Code = "pareto_k"
	WeightsESS     Code = "ess_weights"
	BoundExceeded  Code = "bound_exceeded"
	ODEError       Code = "ode_error"
	Advice         Code = "advice"
)

// Files and groups.
const (
	Fragment     Code = "fragment"
	MissingParts Code = "missing_parts"
	NoResult     Code = "no_result"
	NotConverged Code = "not_converged"
	PriorDraws   Code = "prior_draws"
	Tempered     Code = "tempered"
)

// Fits, scans and surfaces.
const (
	StepTooLarge     Code = "step_too_large"
	NoFiniteOptimum  Code = "no_finite_optimum"
	Singular         Code = "singular_hessian"
	Kink             Code = "kink"
	OnBound          Code = "on_bound"
	NoStandardErrors Code = "no_standard_errors"
	NoCriterion      Code = "no_criterion"
	InexactIntegral  Code = "inexact_integral"
	NotFinite        Code = "not_finite"
	SeveralOptima    Code = "several_optima"
	ProfileLost      Code = "profile_lost"
	EndOfRange       Code = "end_of_range"
	NoSurface        Code = "no_surface"
	OpenSurface      Code = "open_surface"
	UnsureVolume     Code = "unsure_volume"
	PartialCurve     Code = "partial_curve"
)

// Comparisons and predictions.
const (
	OptimisticELPD Code = "optimistic_elpd"
	OneObservation Code = "one_observation"
	UnmatchedTerms Code = "unmatched_terms"
	FewerDraws     Code = "fewer_draws"
	NoReplicates   Code = "no_replicates"
	RowEffects     Code = "row_effects"
	UnevenSteps    Code = "uneven_steps"
)
