package cli

import (
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
	"github.com/mcl-lang/mcl/stdlib"
)

// function draws expressions over a range. With a model they may read its names, and those that read
// its parameters get a band.
func (p *plotCommand) function(c *console, m *modelFile) (figure *plot.Figure, verdict, err error) {
	over, expressions := plot.Predictor{Name: p.Over[0].Name}, p.Names
	if m == nil {
		expressions = append([]string{p.File}, p.Names...)
	}
	if names := mentions(over.Name); len(names) != 1 || names[0].Name != over.Name {
		return nil, nil, usagef("--over: %q cannot be the name of a variable", over.Name)
	}
	count, needsDraws := 1000, false
	for _, expression := range expressions {
		if _, err := lang.ParseScript("function", expression); err != nil {
			return nil, nil, err
		}
		if m != nil && m.needsDraws(expression, over.Name) {
			count, needsDraws = 200, true
		}
	}
	over.Values, err = p.Over[0].steps(nil, count, p.LogX)
	if err != nil {
		return nil, nil, err
	}
	if needsDraws {
		return p.bandsOfFunctions(c, m, over)
	}
	var functions []plot.Function
	for _, expression := range expressions {
		y, err := withoutDraws(c, m, expression, over)
		if err != nil {
			return nil, nil, err
		}
		functions = append(functions, plot.Function{Name: expression, Values: y})
	}
	figure, err = p.options(m).Functions(over, functions...)
	return figure, nil, err
}

// mentions returns the names in an expression, in their order. One that does not parse has none.
func mentions(expression string) (names []*lang.Name) {
	script, err := lang.ParseScript("", expression)
	if err != nil {
		return nil
	}
	for _, s := range script.Body {
		lang.Walk(s, func(n lang.Node) bool {
			if name, ok := n.(*lang.Name); ok {
				names = append(names, name)
			}
			return true
		})
	}
	slices.SortFunc(names, func(a, b *lang.Name) int { return a.Start - b.Start })
	return names
}

// needsDraws reports whether an expression in a variable reads anything of the model beyond data and functions.
func (m *modelFile) needsDraws(expression, variable string) bool {
	info, err := m.info()
	return err != nil || slices.ContainsFunc(mentions(expression), func(name *lang.Name) bool {
		o := info.Lookup(name.Name)
		return name.Name != variable && o != nil && o.Func == nil && o.Place != lang.InData
	})
}

// withoutDraws evaluates an expression that needs none. The model may be nil.
func withoutDraws(c *console, m *modelFile, expression string, over plot.Predictor) ([]float64, error) {
	if m == nil {
		return evaluateOver(c, expression, over.Name, over.Values)
	}
	none := &posterior.Draws{Names: []string{"lp__"}, Chains: [][]float64{{0}}}
	y, err := evaluateInModel(c, m, &mcl.Posterior{Draws: none}, expression, over)
	if err != nil {
		return nil, err
	}
	return y.Row(0, 0), nil
}

func (p *plotCommand) bandsOfFunctions(
	c *console, m *modelFile, over plot.Predictor,
) (figure *plot.Figure, verdict, err error) {
	r, verdict, err := p.infer(c, m)
	if err != nil {
		return nil, nil, err
	}
	var curves []plot.Curve
	for _, expression := range p.Names {
		subject := plot.Curve{Prediction: plot.Prediction{Array: shownName, Label: expression}, Over: over}
		if len(p.Names) > 1 {
			subject.Name = expression
		}
		curve, _, err := r.curve(subject, over.Values, func(post *mcl.Posterior) (*posterior.Draws, error) {
			return evaluateInModel(c, m, post, expression, over)
		})
		if err != nil {
			return nil, nil, err
		}
		curves = append(curves, curve)
	}
	if len(curves) > 1 {
		curves[0].Prediction.Label = "value"
	}
	figure, err = p.options(m).Bands(curves...)
	return figure, verdict, err
}

// evaluateOver returns the value of an expression, or the density of a distribution, at each x.
func evaluateOver(c *console, expression, variable string, x []float64) ([]float64, error) {
	y, err := tabulate(expression, variable, x, func(script string) (*mcl.Array, error) {
		return mcl.Eval(c.ctx, script, 1)
	})
	if err != nil {
		return nil, err
	}
	return y.Values, nil
}

// evaluateInModel is evaluateOver for each of some draws.
func evaluateInModel(
	c *console, m *modelFile, post *mcl.Posterior, expression string, over plot.Predictor,
) (*posterior.Draws, error) {
	variable := over.Name
	if info, err := m.info(); err == nil && info.Lookup(variable) != nil { // it hides the model's own name
		variable = overName + variable
		for _, name := range slices.Backward(mentions(expression)) {
			if name.Name == over.Name {
				expression = expression[:name.Start] + variable + expression[name.End:]
			}
		}
	}
	y, err := tabulate(expression, variable, over.Values, func(script string) (*mcl.Posterior, error) {
		return m.problem.Evaluate(c.ctx, post, script, 1)
	})
	if err != nil {
		return nil, err
	}
	return y.Draws, nil
}

// tabulate runs a script that takes one x at a time, so that the expression need not be elementwise.
func tabulate[T any](expression, variable string, x []float64, run func(script string) (T, error)) (T, error) {
	// The expression has a line to itself, which is what an error shows.
	const script = "plot_x = %[1]s\n%[2]s = plot_x\nfor plot_i in 1:%[3]d {\n%[4]s = plot_x[plot_i]\n" +
		"%[2]s[plot_i] = %[5]s(\n%[6]s\n%[7]s)\n}\n%[2]s"
	values := formatArray(mcl.Array{Shape: []int{len(x)}, Values: x}, 0)
	density := stdlib.WithRole(stdlib.Density).Name
	y, err := run(fmt.Sprintf(script, values, shownName, len(x), variable, density, expression, ", "+variable))
	if err != nil {
		return run(fmt.Sprintf(script, values, shownName, len(x), variable, "", expression, ""))
	}
	return y, nil
}

func (p *plotCommand) envelope(c *console, m *modelFile) (*plot.Figure, error) {
	e, err := m.problem.Envelope(c.ctx, float64(p.Bound), p.seed(c, m))
	if err != nil {
		return nil, err
	}
	return p.options(m).Envelope(e)
}
