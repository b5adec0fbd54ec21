package mcl

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/estimates"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/internal/table"
)

// Table lays the summary out for a terminal, and adds what the run has found besides draws.
func (p *Posterior) Table() string {
	text := p.Summary().Table(p.Draws)
	if p.Method == "rejection" {
		text += fmt.Sprintf("\nacceptance: %.3g", p.Acceptance)
	}
	if p.ParetoK != nil {
		text += fmt.Sprintf("\nPareto k: %.2f", *p.ParetoK)
	}
	if p.hasEvidence() {
		text += fmt.Sprintf("\nlog evidence: %.3f ± %.3f", *p.LogEvidence, *p.LogEvidenceSE)
	}
	return text
}

// Rows returns the cells of the table of estimates, headings first. Long arrays are abridged:
// a row of one cell is a remark on the elements that are left out.
func (f *Fit) Rows() [][]string {
	const mostRows = 40
	lo, hi := table.Ends(cmp.Or(f.Level, estimates.DefaultLevel))
	rows := [][]string{{"name", "estimate", "se", lo, hi}}
	for _, v := range f.Schema().Vars() {
		for _, j := range v.Columns[:min(v.Len(), mostRows)] {
			e := f.Estimates[j]
			digits := table.DigitsFor(e.Value, e.SE)
			rows = append(rows, []string{
				table.Printable(e.Name),
				table.Figure(e.Value, digits), table.Figure(e.SE, 4), table.Figure(e.Lo, digits),
				table.Figure(e.Hi, digits),
			})
		}
		if v.Len() > mostRows {
			rows = append(rows, []string{fmt.Sprintf("... %d more of %s", v.Len()-mostRows, table.Printable(v.Name))})
		}
	}
	return rows
}

// String lays the fit out for a terminal.
func (f *Fit) String() string {
	const mostCorrelated, mostOptima = 8, 10
	rows := f.Rows()
	likelihood := "log likelihood"
	if f.REML {
		likelihood = "restricted log likelihood"
	}
	text := table.Align(rows) + fmt.Sprintf("\n\n%s %.10g", likelihood, f.LogLikelihood)
	if f.Method == settings.Flow {
		text = table.Align(rows) +
			"\n\nminimum probability flow: there is no log likelihood, and standard errors are sandwich estimates"
	} else if f.MAP {
		text += fmt.Sprintf(", with the log prior %.10g", f.LogDensity)
	} else {
		text += fmt.Sprintf(", AIC %s, BIC %s", table.Figure(f.AIC, 8), table.Figure(f.BIC, 8))
	}
	if c := f.ChiSquare; c != nil {
		text += fmt.Sprintf("\nchi-square %s, degrees of freedom %d, ratio %s, p %s", table.Figure(c.Value, 6), c.Freedom,
			table.Figure(c.Value/float64(c.Freedom), 3), table.Figure(c.P, 2))
	}
	if f.Integral != nil {
		text += "\n" + f.Integral.String()
	}
	if n := len(f.Correlation); n > 1 && n <= mostCorrelated {
		rows = [][]string{{"correlation"}}
		for i, row := range f.Correlation[1:] {
			rows[0] = append(rows[0], table.Printable(f.Parameters[i]))
			rows = append(rows, []string{table.Printable(f.Parameters[i+1])})
			for _, r := range row[:i+1] {
				rows[i+1] = append(rows[i+1],
					strings.NewReplacer("NaN", "-", "-0.000", "0.000").Replace(fmt.Sprintf("%.3f", r)))
			}
		}
		text += "\n\n" + table.Align(rows)
	}
	if len(f.Optima) > 1 {
		shown := min(len(f.Parameters), mostCorrelated)
		rows = [][]string{{"optimum", "log density", "starts", "converged"}}
		for _, name := range f.Parameters[:shown] {
			rows[0] = append(rows[0], table.Printable(name))
		}
		for i, o := range f.Optima[:min(len(f.Optima), mostOptima)] {
			rows = append(rows, []string{
				strconv.Itoa(i + 1), table.Figure(o.LogDensity, 10), strconv.Itoa(o.Starts),
				strconv.FormatBool(o.Converged),
			})
			for _, value := range o.Values[:shown] {
				rows[i+1] = append(rows[i+1], table.Figure(value, 6))
			}
		}
		text += "\n\n" + table.Align(rows)
	}
	return text
}

// String says it in a line.
func (in *Integral) String() string {
	how, within := "exactly", table.Figure(in.Error, 1)
	switch in.Method {
	case "laplace":
		how = "by Laplace's approximation, which more points do not change"
	case "quadrature":
		how = fmt.Sprintf("by quadrature on %d points, to within %s", in.Points, within)
	case "sampling":
		how = fmt.Sprintf("by %d draws, with a standard error of %s", in.Points, within)
	}
	return fmt.Sprintf("integrated out %s, %s", table.Listed(in.Effects), how)
}

// WriteCSV writes the estimates, one on each row.
func (f *Fit) WriteCSV(w io.Writer) error {
	return table.WriteCSV(w, []string{"name", "estimate", "se", "lo", "hi"}, len(f.Estimates), func(i int) []string {
		e := f.Estimates[i]
		return append([]string{e.Name}, table.Exactly(e.Value, e.SE, e.Lo, e.Hi)...)
	})
}

// WriteCSV writes the table with a header, and with numbers that read back exactly.
func (t *Table) WriteCSV(w io.Writer) error {
	return table.WriteCSV(w, t.Columns, len(t.Rows), func(i int) []string { return table.Exactly(t.Rows[i]...) })
}

// String lays the surface's measures out for a terminal.
func (s *Surface) String() string {
	rows := [][]string{{"name", "estimate", "lo", "hi"}}
	for _, e := range s.Extents {
		digits := table.DigitsFor(e.Estimate, e.Hi-e.Lo)
		rows = append(rows, []string{
			table.Printable(e.Name), table.Figure(e.Estimate, digits), table.Figure(e.Lo, digits),
			table.Figure(e.Hi, digits),
		})
	}
	text := fmt.Sprintf("%s\n\nlog volume %s (se %s)",
		table.Align(rows), table.Figure(s.LogVolume, 6), table.Figure(s.LogVolumeSE, 2))
	if !math.IsNaN(s.Length) {
		text += ", length " + table.Figure(s.Length, 6)
	}
	return text + fmt.Sprintf("\n%d points, within %s of the level", len(s.Points.Rows), table.Figure(s.MaxError, 2))
}

// String lays the models out for a terminal, the best first. Evidences that cannot be ranked keep their order.
func (c *Comparison) String() string {
	if c.Score == ByEvidence {
		return c.evidenceTable()
	}
	rows := [][]string{{"model", "elpd", "se", "p_loo", "elpd_diff", "se_diff", "max_pareto_k"}}
	for _, s := range slices.SortedStableFunc(slices.Values(c.Models), func(a, b Score) int { return byELPD(b, a) }) {
		row := []string{table.Printable(s.Name)}
		for _, x := range []float64{s.ELPD, s.SE, s.PLOO, s.Diff, s.SEDiff} {
			row = append(row, table.ToPlaces(x, 1))
		}
		rows = append(rows, append(row, table.ToPlaces(s.MaxParetoK, 2)))
	}
	if c.Score == ByFuture { // it has no p_loo
		for i, row := range rows {
			rows[i] = slices.Delete(row, 3, 4)
		}
	}
	return table.Align(rows)
}

func (c *Comparison) evidenceTable() string {
	rows := [][]string{{"model", "log_evidence", "se", "log_bayes_factor", "se_factor", "probability"}}
	bestFirst := func(a, b Score) int { return cmp.Compare(b.LogBayesFactor, a.LogBayesFactor) }
	for _, s := range slices.SortedStableFunc(slices.Values(c.Models), bestFirst) {
		row := []string{table.Printable(s.Name)}
		for _, x := range []float64{s.LogEvidence, s.LogEvidenceSE, s.LogBayesFactor, s.LogBayesFactorSE} {
			row = append(row, table.ToPlaces(x, 3))
		}
		rows = append(rows, append(row, table.ToPlaces(s.Probability, 3)))
	}
	return table.Align(rows)
}

// String lists the parameters that were used. A long list is abridged.
func (s *Simulation) String() string {
	const most = 10 // of each array
	rows, names := [][]string{{"parameter", "value"}}, s.Elements
	for _, p := range s.Parameters {
		for i, x := range p.Values[:min(len(p.Values), most)] {
			rows = append(rows, []string{table.Printable(names[i]), table.Figure(x, 6)})
		}
		names = names[len(p.Values):]
		if len(p.Values) > most {
			rows = append(rows, []string{fmt.Sprintf("... %d more of %s", len(p.Values)-most, p.Name)})
		}
	}
	return table.Align(rows)
}
