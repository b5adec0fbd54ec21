package mcl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/model"
)

// FitOptions adjusts a fit. A zero value takes the model's infer block, or else the default.
type FitOptions struct {
	// Method is "auto", "gd", "lbfgs", "newton", "nelder-mead" or "climb". For an Ising model it
	// may be "mpf", minimum probability flow, which gives no LogDensity, LogLikelihood, AIC or BIC.
	Method string
	// MAP includes the priors, and so finds the posterior mode.
	MAP bool
	// Step fixes the step of gd or climb.
	Step       float64
	Iterations int
	// Tolerance is the gain in log density that is too small to go on for.
	Tolerance float64
	// Starts is the number of searches. All but the first start at random.
	Starts int
	// Profile asks for profile likelihood intervals.
	Profile bool
	// Path asks for the iterates.
	Path bool
	// Init gives the first start for some or all parameters.
	Init    Source
	Seed    uint64
	Threads int // all cores by default; the result does not depend on it
}

func (o FitOptions) over(d FitOptions) FitOptions {
	o.Method, o.MAP, o.Profile = cmp.Or(o.Method, d.Method), o.MAP || d.MAP, o.Profile || d.Profile
	o.Iterations, o.Tolerance, o.Starts = cmp.Or(o.Iterations, d.Iterations), cmp.Or(o.Tolerance, d.Tolerance), cmp.Or(o.Starts, d.Starts, 1)
	o.Seed, o.Threads = cmp.Or(o.Seed, d.Seed), cmp.Or(o.Threads, d.Threads, runtime.GOMAXPROCS(0))
	if (o.Method == "gd" || o.Method == "climb") && cmp.Or(d.Method, o.Method) == o.Method {
		o.Step = cmp.Or(o.Step, d.Step)
	}
	return o
}

// A Fit is a maximum of the likelihood or of the posterior density. It prints as a table.
type Fit struct {
	// Method names the optimiser that ran: auto resolves to qr, levenberg-marquardt, newton or lbfgs.
	Method     string
	MAP        bool
	Converged  bool
	Iterations int
	// Estimates has each parameter and each saved value that is not random.
	Estimates []Estimate
	// LogDensity is what was maximised, which for a MAP fit includes the log prior.
	LogDensity, LogLikelihood float64
	Observations              int
	// AIC and BIC are NaN for a MAP fit.
	AIC, BIC float64
	// Parameters names the elements of the parameters. Correlation is that of their
	// estimates. It is nil if they have no standard errors, and NaN for those that lack one.
	Parameters  []string
	Correlation [][]float64
	// Optima lists the distinct ends of the searches, the best first.
	Optima []Optimum
	// Path has, if it was asked for, the start's number, the iteration, the loss and the parameters.
	Path *Table
	// Faults says why the fit cannot be trusted, if so. Warnings are less grave.
	Faults, Warnings []string

	shapes shapes
}

// An Estimate has a standard error and a 95% interval, which are NaN where there are none.
type Estimate struct {
	Name              string
	Value, SE, Lo, Hi float64
}

// Estimate returns the estimate of the element with the given name, such as "b[2]".
func (f *Fit) Estimate(name string) (e Estimate, ok bool) {
	if i := slices.IndexFunc(f.Estimates, func(e Estimate) bool { return e.Name == name }); i >= 0 {
		return f.Estimates[i], true
	}
	return e, false
}

// An Optimum is where some of the searches ended.
type Optimum struct {
	LogDensity float64
	Starts     int
	Converged  bool
	// Values follows [Fit.Parameters].
	Values []float64
}

// Fit maximises the likelihood. If the result fails its checks, it comes with an error
// that matches [ErrUntrusted]. If ctx ends first, the point so far comes with the context's error,
// or nil if the search is in the middle of a slow step.
func (p *Problem) Fit(ctx context.Context, options FitOptions) (*Fit, error) {
	init, recall := lend(options.Init)
	defer recall()
	options.Init = init
	return promptly(ctx, p.alarm, func(ctx context.Context) (*Fit, error) { return p.fit(ctx, options) })
}

func (p *Problem) fit(ctx context.Context, options FitOptions) (*Fit, error) {
	if p.fitsByFlow(options) {
		return p.fitFlow(ctx, options)
	}
	f, err := p.newFitter(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := f.search(ctx); f.best == nil {
		return nil, err
	}
	f.judge()
	f.estimate(ctx)
	return f.fit, cmp.Or(ctx.Err(), untrusted(f.fit.Faults))
}

func untrusted(faults []string) error {
	if len(faults) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrUntrusted, strings.Join(faults, "; "))
}

// A fitter holds what Fit, Scan and Surf share.
type fitter struct {
	*model.Objective
	options  FitOptions
	given    map[string]Array
	elements []model.Element
	rng      *rand.Rand
	best     *optimize.Result
	fit      *Fit
}

func (p *Problem) newFitter(ctx context.Context, options FitOptions) (f *fitter, err error) {
	f = &fitter{options: options.over(p.model.fitting)}
	if f.options.Starts < 0 || f.options.Threads < 0 {
		return nil, errors.New("the numbers of starts and of threads cannot be below 0")
	}
	if f.options.Method == flowMethod {
		return nil, errors.New("minimum probability flow gives a fit, but no likelihood to map")
	}
	if f.Objective, err = p.problem.NewObjective(f.options.MAP, f.options.Threads); err != nil {
		return nil, err
	}
	f.elements, f.rng, f.fit = f.Elements(), rand.New(rand.NewPCG(f.options.Seed, 0x666974)), &Fit{MAP: f.options.MAP, shapes: p.problem.Shapes()}
	for _, e := range f.elements {
		f.fit.Parameters = append(f.fit.Parameters, e.Name)
	}
	f.given, err = p.readPoint(ctx, options.Init)
	return f, err
}

// spareStarts is how many more searches auto makes when its own start leads to no sound optimum.
const spareStarts = 3

// search runs from each start, and keeps the best end.
func (f *fitter) search(ctx context.Context) error {
	o, problem := f.options, optimize.Problem{Objective: f.Objective, Fitted: f.Fitted, Bounded: f.Bounded()}
	if f.Residuals != nil {
		problem.Residuals = f.Residuals
	}
	if o.Path {
		f.fit.Path = &Table{Columns: append([]string{".start", ".iteration", ".loss"}, f.fit.Parameters...)}
	}
	var ends []*optimize.Result
	for start := 0; start < o.Starts || start <= spareStarts && f.worthAnotherStart(); start++ {
		given := f.given
		if start > 0 && start < o.Starts {
			given = nil
		}
		x, err := f.Start(given, start > 0, f.rng)
		if err != nil && start > 0 {
			continue
		} else if err != nil {
			return err
		}
		end, err := optimize.Minimize(ctx, problem, x, optimize.Options{
			Method: o.Method, Step: o.Step, Iterations: o.Iterations, Tolerance: o.Tolerance, Rand: f.rng, Trace: f.tracer(start),
		})
		if end != nil && (f.best == nil || end.Better(f.best)) {
			f.best = end
		}
		if err != nil {
			return err
		}
		if start < o.Starts || end == f.best {
			ends = append(ends, end)
		}
	}
	f.listOptima(ends[max(0, len(ends)-o.Starts):])
	return nil
}

// worthAnotherStart is true where the fault may lie with a start that auto chose, such as a point of symmetry.
func (f *fitter) worthAnotherStart() bool {
	given := 0
	for _, value := range f.given {
		given += len(value.Values)
	}
	return !f.best.Sound() && !isOptimiser(f.options.Method) && f.options.Iterations == 0 && given < len(f.elements) && f.best.Method != "qr"
}

func (f *fitter) tracer(start int) func(x []float64, loss float64) {
	if f.fit.Path == nil {
		return nil
	}
	iteration := 0.0
	return func(x []float64, loss float64) {
		f.fit.Path.Rows = append(f.fit.Path.Rows, append([]float64{float64(start + 1), iteration, loss}, f.Parameters.At(x)...))
		iteration++
	}
}

// listOptima takes two ends to be one if they are level with each other and with the point halfway.
func (f *fitter) listOptima(ends []*optimize.Result) {
	slices.SortStableFunc(ends, func(a, b *optimize.Result) int { return cmp.Compare(a.Loss, b.Loss) })
	var distinct []*optimize.Result
	for _, end := range ends {
		i := slices.IndexFunc(distinct, func(other *optimize.Result) bool {
			halfway := floats.AddTo(make([]float64, len(end.X)), end.X, other.X)
			floats.Scale(0.5, halfway)
			return end.Loss-other.Loss < 2e-3 && f.Loss(halfway)-other.Loss < 2e-3
		})
		if i < 0 {
			i, distinct = len(distinct), append(distinct, end)
			f.fit.Optima = append(f.fit.Optima, Optimum{LogDensity: -end.Loss, Converged: end.Sound(), Values: slices.Clone(f.Parameters.At(end.X))})
		}
		f.fit.Optima[i].Starts++
	}
}

// z95 is the 97.5% quantile of the standard normal.
const z95 = 1.959963984540054

// estimate fills in the fit from the best point, with errors by the delta method.
func (f *fitter) estimate(ctx context.Context) {
	fit, best := f.fit, f.best
	fit.Method, fit.Iterations, fit.Converged = best.Method, best.Iterations, len(fit.Faults) == 0 && ctx.Err() == nil
	fit.LogDensity, fit.LogLikelihood, fit.Observations = -best.Loss, f.LogLikelihood(best.X), f.Observations()
	if fit.AIC, fit.BIC = math.NaN(), math.NaN(); !fit.MAP {
		k := float64(f.Freedom())
		fit.AIC, fit.BIC = 2*k-2*fit.LogLikelihood, k*math.Log(float64(fit.Observations))-2*fit.LogLikelihood
	}
	own := map[string]model.Element{}
	onBounds := slices.Clone(best.X)
	for _, e := range f.elements {
		if own[e.Name] = e; e.Coordinate >= 0 {
			if k := slices.Index(best.Held, e.Coordinate); k >= 0 {
				onBounds[e.Coordinate] = 800 * best.Signs[k] // far enough for exp to underflow
			}
		}
	}
	errs := f.standardErrors(f.Saved, len(f.SavedNames))
	var notFinite []string
	for i, value := range slices.Clone(f.Saved.At(onBounds)) {
		e := Estimate{f.SavedNames[i], value, errs[i], value - z95*errs[i], value + z95*errs[i]}
		element, isParameter := own[e.Name]
		switch {
		case math.IsNaN(value) || math.IsInf(value, 0):
			e.SE, e.Lo, e.Hi = math.NaN(), math.NaN(), math.NaN()
			notFinite = append(notFinite, e.Name)
		case !(e.SE > 0):
		case f.options.Profile && ctx.Err() == nil:
			if e.Lo, e.Hi = f.extent(ctx, f.Saved.Element(i), z95*z95/2, e.SE); math.IsNaN(e.Lo) || math.IsNaN(e.Hi) {
				fit.Warnings = append(fit.Warnings, "the profile of "+listed([]string{e.Name})+" could not be followed to the end of its interval")
			}
		case isParameter && element.Coordinate >= 0:
			e.Lo, e.Hi = max(e.Lo, element.Lo), min(e.Hi, element.Hi)
		}
		fit.Estimates = append(fit.Estimates, e)
	}
	if len(notFinite) > 0 {
		fit.Warnings = append(fit.Warnings, "there is no finite estimate of "+listed(notFinite))
	}
	f.correlate()
}

// extent returns the range of a quantity over the region where the log density is within drop of its maximum.
func (f *fitter) extent(ctx context.Context, quantity optimize.Quantity, drop, se float64) (lo, hi float64) {
	reach := math.Sqrt(2*drop) * se
	return optimize.Extreme(ctx, f.Objective, f.best.X, quantity, drop, -reach), optimize.Extreme(ctx, f.Objective, f.best.X, quantity, drop, reach)
}

// standardErrors gives NaN for values that depend on a coordinate at which the Hessian tells nothing.
func (f *fitter) standardErrors(values *model.Mapping, count int) []float64 {
	best, errs := f.best, make([]float64, count)
	if best.Root == nil || count == 0 {
		return slices.Repeat([]float64{math.NaN()}, count)
	}
	// A few columns at a time, since there may be as many values as observations.
	eachRow := func(x []float64, directions *mat.Dense, use func(i int, length float64)) {
		const batch = 32
		n, columns := directions.Dims()
		for first := 0; first < columns; first += batch {
			slopes := values.Along(x, directions.Slice(0, n, first, min(first+batch, columns)).(*mat.Dense))
			for i := range errs {
				use(i, floats.Norm(slopes.RawRowView(i), 2))
			}
		}
	}
	eachRow(best.X, best.Root, func(i int, length float64) { errs[i] = math.Hypot(errs[i], length) })
	if unsure := slices.Concat(best.Held, best.Singular, best.Runaway); len(unsure) > 0 {
		// Far out, every slope would underflow.
		x := slices.Clone(best.X)
		for _, i := range unsure {
			x[i] = max(-30, min(x[i], 30))
		}
		eachRow(x, optimize.Axes(len(x), unsure), func(i int, length float64) {
			if length != 0 {
				errs[i] = math.NaN()
			}
		})
	}
	return errs
}

func (f *fitter) correlate() {
	errs := f.standardErrors(f.Parameters, len(f.elements))
	if !slices.ContainsFunc(errs, func(se float64) bool { return se > 0 }) {
		return
	}
	slopes := f.Parameters.Along(f.best.X, f.best.Root)
	slopes.Apply(func(i, _ int, slope float64) float64 { return slope / errs[i] }, slopes)
	for i := range errs {
		row := make([]float64, len(errs))
		for j := range row {
			row[j] = max(-1, min(floats.Dot(slopes.RawRowView(i), slopes.RawRowView(j)), 1))
		}
		f.fit.Correlation = append(f.fit.Correlation, row)
	}
}
