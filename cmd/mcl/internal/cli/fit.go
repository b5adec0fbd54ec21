package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/formats"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/settings"
)

// pathFlag is for commands that can write a search's iterates.
type pathFlag struct {
	Path string `group:"Fitting" placeholder:"FILE" help:"Write each iterate and its loss to this CSV file."`
}

// tableFlags is for commands that print a result and can write a table.
type tableFlags struct {
	modelFlags
	Out string `short:"o" placeholder:"FILE" help:"Write the table of results to this CSV file."`
	jsonFlag
}

// open compiles the model, and tries --out before any work is done.
func (t *tableFlags) open(c *console, init string) (*modelFile, *output, error) {
	m, err := t.compile()
	if err != nil {
		return nil, nil, err
	}
	out, err := c.newOutput(t.Out, m.inputs(init)...)
	return m, out, err
}

// show prints a result, and then its warnings. It returns outcome for the command to end with.
func (t *tableFlags) show(c *console, text fmt.Stringer, object any, v diagnostic.Verdict, outcome error) (err error) {
	if t.JSON {
		err = c.printJSON(object)
	} else {
		err = c.print(text.String())
	}
	return cmp.Or(err, c.verdict(v, outcome))
}

type fitCommand struct {
	tableFlags
	fittingFlags
	pathFlag
	reportFlag
	splitFlags
}

func (*fitCommand) offer() offer { return offerFor(settings.Fitting) }

func (*fitCommand) Help() string {
	return `Priors are left out, unless --map is given. Standard errors come from the exact Hessian, and all is on
the scale that the model is written in.

Example:

  mcl fit model.mcl --data table.csv --profile`
}

func (f *fitCommand) run(c *console) error {
	m, out, err := f.open(c, f.init())
	if err != nil {
		return err
	}
	path, err := c.newOutput(f.Path, m.inputs(f.init())...)
	if err != nil {
		return err
	}
	if err := f.tryReport(c, m.inputs(f.init())); err != nil {
		return err
	}
	if f.splitFlags != (splitFlags{}) {
		return f.fitGroups(c, m, out)
	}
	problem, err := m.bind(c)
	if err != nil {
		return err
	}
	return f.fit(c, m, problem, out, path)
}

func (f *fitCommand) fit(c *console, m *modelFile, problem *mcl.Problem, out, path *output) error {
	options, err := f.options(c, m, false)
	if err != nil {
		return err
	}
	options.Path = path != nil
	fit, outcome := problem.Fit(c.ctx, options)
	if fit == nil {
		return outcome
	}
	m.fit = fit
	state := completenessOf(outcome)
	outcome = cmp.Or(
		out.withKinds(formats.ColumnKinds{"name": formats.Text}).writeTable(state, fit.WriteCSV),
		path.writeTable(state, func(w io.Writer) error { return fit.Path.WriteCSV(w) }),
		reportFit(f.page, fit, m.about(problem), outcome),
		outcome,
	)
	if !f.Quiet {
		c.note(fit.Notes...)
	}
	err = f.show(c, fit, newFitJSON(fit), fit.Verdict, outcome)
	if err == nil && !f.Quiet {
		c.say(green, "converged:", counted(fit.Iterations, "iteration")+" by "+fit.Method)
	}
	return err
}

type fitJSON struct {
	Method        string         `json:"method"`
	MAP           bool           `json:"map"`
	REML          bool           `json:"reml"`
	Converged     bool           `json:"converged"`
	Iterations    int            `json:"iterations"`
	LogLikelihood number         `json:"log_likelihood"`
	LogDensity    number         `json:"log_density"`
	Observations  int            `json:"observations"`
	AIC           *number        `json:"aic"`
	BIC           *number        `json:"bic"`
	ChiSquare     *chiSquareJSON `json:"chi_square"`
	Level         float64        `json:"level"`
	Integral      *integralJSON  `json:"integral"`
	verdictJSON
	Variables   []estimateJSON `json:"variables"`
	Parameters  []string       `json:"parameters"`
	Correlation []nested       `json:"correlation"`
	Optima      []optimumJSON  `json:"optima"`
}

type chiSquareJSON struct {
	Value   number `json:"value"`
	Freedom int    `json:"degrees_of_freedom"`
	P       number `json:"p"`
}

type integralJSON struct {
	Effects []string `json:"effects"`
	Method  string   `json:"method"`
	Points  int      `json:"points"`
	Error   number   `json:"error"`
}

type estimateJSON struct {
	Name     string `json:"name"`
	Estimate number `json:"estimate"`
	SE       number `json:"se"`
	Lo       number `json:"lo"`
	Hi       number `json:"hi"`
}

type optimumJSON struct {
	LogDensity number `json:"log_density"`
	Starts     int    `json:"starts"`
	Converged  bool   `json:"converged"`
	Values     nested `json:"values"`
}

// criterion is null for one that is withheld.
func criterion(x float64) *number {
	if math.IsNaN(x) {
		return nil
	}
	return new(number(x))
}

func newFitJSON(fit *mcl.Fit) fitJSON {
	vector := func(values []float64) nested { return nested{Shape: []int{len(values)}, Values: values} }
	result := fitJSON{
		Method: fit.Method, MAP: fit.MAP, REML: fit.REML, Converged: fit.Converged, Iterations: fit.Iterations,
		Observations: fit.Observations, LogLikelihood: number(fit.LogLikelihood), LogDensity: number(fit.LogDensity),
		AIC: criterion(fit.AIC), BIC: criterion(fit.BIC), Level: fit.Level,
		verdictJSON: newVerdictJSON(fit.Verdict), Parameters: fit.Parameters, Variables: []estimateJSON{},
	}
	if c := fit.ChiSquare; c != nil {
		result.ChiSquare = &chiSquareJSON{number(c.Value), c.Freedom, number(c.P)}
	}
	if in := fit.Integral; in != nil {
		result.Integral = &integralJSON{in.Effects, in.Method, in.Points, number(in.Error)}
	}
	for _, e := range fit.Estimates {
		estimate := estimateJSON{e.Name, number(e.Value), number(e.SE), number(e.Lo), number(e.Hi)}
		result.Variables = append(result.Variables, estimate)
	}
	for _, row := range fit.Correlation {
		result.Correlation = append(result.Correlation, vector(row))
	}
	for _, o := range fit.Optima {
		optimum := optimumJSON{number(o.LogDensity), o.Starts, o.Converged, vector(o.Values)}
		result.Optima = append(result.Optima, optimum)
	}
	return result
}
