package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/lang"
)

type checkCommand struct {
	modelFlags
	Init string `placeholder:"FILE" help:"Check the gradient at these values of some or all parameters, as JSON."`
	Seed uint64 `placeholder:"N" default:"1" help:"Seed that picks the point for the gradient check (default: 1)."`
	jsonFlag
}

func (*checkCommand) Help() string {
	return `Without data it checks syntax and names. With data it also checks shapes and values, lists the sizes and
the parameters, and compares the gradient with finite differences.

Example:

  mcl check model.mcl --data table.csv`
}

// checkResult is what check found out. Without data it holds no more than that.
type checkResult struct {
	WithData      bool             `json:"with_data"`
	Sizes         map[string]int   `json:"sizes,omitzero"`
	Parameters    map[string][]int `json:"parameters,omitzero"`
	GradientError *number          `json:"gradient_error,omitzero"`
	Warnings      []string         `json:"warnings"`

	lines []string // the same for a reader
}

func (k *checkCommand) run(c *console) error {
	m, err := k.compile()
	if err != nil {
		return err
	}
	result := &checkResult{Warnings: []string{}}
	if len(m.dataFiles)+len(m.set)+len(m.values) == 0 && m.needsData() {
		result.lines = []string{
			m.name + ": no errors in syntax or names; give --data to check shapes and the gradient too",
		}
	} else if err := k.checkWithData(c, m, result); err != nil {
		return err
	}
	if k.JSON {
		err = c.printJSON(result)
	} else {
		err = c.print(strings.Join(result.lines, "\n"))
	}
	if err == nil && len(result.Warnings) > 0 {
		return withFaults(mcl.ErrUntrusted, result.Warnings)
	}
	return err
}

// needsData reports whether the data block declares a name that has no default.
func (m *modelFile) needsData() bool {
	info, err := m.info()
	return err == nil && slices.ContainsFunc(info.Objects, func(o *lang.Object) bool {
		return o.Kind == lang.DeclaredData && o.Declaration.Default == nil
	})
}

func (k *checkCommand) checkWithData(c *console, m *modelFile, r *checkResult) error {
	problem, err := m.bind(c)
	if err != nil {
		return err
	}
	gradient, err := problem.CheckGradient(c.ctx, k.Seed, fileSource(k.Init))
	if err != nil {
		return err
	}
	r.WithData, r.Sizes, r.Parameters = true, map[string]int{}, map[string][]int{}
	var sizes, parameters []string
	for _, size := range problem.Sizes() {
		r.Sizes[size.Name] = size.Length
		sizes = append(sizes, fmt.Sprint(size.Name, " = ", size.Length))
	}
	for _, p := range problem.Parameters() {
		r.Parameters[p.Name] = list(p.Shape)
		if len(p.Shape) > 0 {
			p.Name += strings.ReplaceAll(fmt.Sprint(p.Shape), " ", ",")
		}
		parameters = append(parameters, p.Name)
	}
	r.addLine("sizes", sizes...)
	r.addLine("parameters", parameters...)
	if gradient.Coordinates > 0 {
		r.GradientError = new(number(gradient.Error))
		r.addLine("gradient", describeCheck(gradient))
	}
	if gradient.Agrees() {
		r.lines = append(r.lines, m.name+": no errors")
	} else {
		r.Warnings = append(r.Warnings, "the gradient in "+gradient.Parameter+
			" differs from finite differences: the density may jump at this point, so try another --seed")
	}
	return nil
}

func describeCheck(check mcl.GradientCheck) string {
	if !check.Agrees() {
		return fmt.Sprintf("off by %.2g%% in %s", 100*check.Error, check.Parameter)
	}
	text := fmt.Sprintf("agrees with finite differences in %d of %s",
		check.Checked, counted(check.Coordinates, "coordinate"))
	if check.Checked < check.Coordinates {
		text += "; in the others the density is too rough here to tell"
	}
	return text
}

func (r *checkResult) addLine(label string, items ...string) {
	if len(items) > 0 {
		r.lines = append(r.lines, fmt.Sprintf("%-12s%s", label, strings.Join(items, ", ")))
	}
}
