package mcl

import (
	"io"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/estimates"
	"github.com/mcl-lang/mcl/posterior"
)

// FitsHeader starts the first line of the table that [WriteFits] writes. The columns of the origins follow.
const FitsHeader = estimates.Header

// WriteFits writes the estimates of the groups that have any, as one table.
func WriteFits(w io.Writer, groups []Group[Fit]) error {
	var table []estimates.Group
	for _, g := range groups {
		if g.Result == nil {
			continue
		}
		saved := estimates.Group{Label: g.Label, Converged: g.Result.Converged}
		if len(g.Origins) > 0 {
			saved.Origin = g.Origins[0]
		}
		for _, e := range g.Result.Estimates {
			saved.Rows = append(saved.Rows, estimates.Row(e))
		}
		table = append(table, saved)
	}
	return estimates.Write(w, table)
}

// ReadFits reads what [WriteFits] wrote. The fits have only Estimates, Converged and their verdict.
// The name is for error messages.
func ReadFits(name string, r io.Reader) (groups []Group[Fit], err error) {
	table, err := estimates.Read(name, r)
	for _, saved := range table {
		fit := &Fit{Converged: saved.Converged}
		for _, row := range saved.Rows {
			fit.Estimates = append(fit.Estimates, Estimate(row))
		}
		g := Group[Fit]{Label: saved.Label, Result: fit, Origins: []posterior.Origin{saved.Origin}}
		if !saved.Converged {
			fit.Diagnose(diagnostic.Fault(diagnostic.NotConverged, "the fit did not converge"))
			g.Err = ErrUntrusted
		}
		groups = append(groups, g)
	}
	return groups, err
}
