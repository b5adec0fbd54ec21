package cli

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

type logpCommand struct {
	modelFlags
	At string `required:"" placeholder:"FILE" help:"The value of every parameter, as JSON."`
	jsonFlag
}

func (*logpCommand) Help() string {
	return `All is on the scale that the model is written in, with no Jacobian. The gradient is that of the log
prior plus the log likelihood.

Example:

  mcl logp model.mcl --data table.csv --at point.json`
}

func (l *logpCommand) run(c *console) error {
	problem, err := l.load(c)
	if err != nil {
		return err
	}
	density, err := problem.LogDensity(c.ctx, fileSource(l.At))
	if err != nil {
		return err
	}
	if l.JSON {
		return c.printJSON(density)
	}
	lines := []string{
		"log prior       " + formatNumber(density.LogPrior),
		"log likelihood  " + formatNumber(density.LogLikelihood),
		"gradient",
	}
	for i, parameter := range problem.Parameters() {
		label := fmt.Sprintf("  %-13s ", parameter.Name)
		lines = append(lines, label+formatArray(density.Gradient[i], utf8.RuneCountInString(label)))
	}
	return c.print(strings.Join(lines, "\n"))
}
