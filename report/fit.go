package report

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/plot"
)

// Fit writes the page for a fit.
func Fit(w io.Writer, fit *mcl.Fit, about About) error {
	return FitContext(context.Background(), w, fit, about)
}

// FitContext is [Fit] with a context for the check against the data. If that ends, the page goes without it.
func FitContext(ctx context.Context, w io.Writer, fit *mcl.Fit, about About) error {
	p := &page{
		About: about, Faults: fit.Faults, Warnings: fit.Warnings, Table: fit.Rows(),
		plots: plot.Options{Level: fit.Level},
		Run:   fmt.Sprintf("Method: %s. Iterations: %d.", fit.Method, fit.Iterations),
	}
	if fit.Observations > 0 { // or else they could not be counted
		p.Run += fmt.Sprintf(" Observations: %d.", fit.Observations)
	}
	if fit.MAP {
		p.Run = "The posterior mode. " + p.Run
	}
	if !fit.Converged && len(fit.Faults) == 0 {
		p.Faults = []string{"The search was stopped before it converged."}
	}
	_, p.AfterTable, _ = strings.Cut(fit.String(), "\n\n") // the likelihood, correlations and other optima
	schema := fit.Schema()
	estimates := func(names ...string) (*plot.Figure, error) { return p.plots.Estimates(fit, names...) }
	if err := p.addIntervals(schema, schema.Vars(), estimates); err != nil {
		return err
	}
	p.addChecks(ctx, fit.Repeated(1), "the estimate")
	return p.write(w)
}
