package mcl

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/posterior"
)

// FitsHeader starts the first line of the table that [WriteFits] writes. The columns of the origins follow.
const FitsHeader = posterior.GroupColumn + ",name,estimate,se,lo,hi,converged"

// WriteFits writes the estimates of the groups that have any, as one table.
func WriteFits(w io.Writer, groups []Group[Fit]) error {
	originNames := posterior.OriginColumns(originsOf(groups))
	rows := [][]string{append(strings.Split(FitsHeader, ","), originNames...)}
	for _, g := range groups {
		if g.Result == nil {
			continue
		}
		ending := []string{strconv.FormatBool(g.Result.Converged)}
		var origin posterior.Origin
		if len(g.Origins) > 0 {
			origin = g.Origins[0]
		}
		for _, x := range origin.Cells(originNames) {
			ending = append(ending, strconv.FormatFloat(x, 'f', -1, 64))
		}
		for _, e := range g.Result.Estimates {
			start := []string{table.Guard(g.Label), e.Name}
			rows = append(rows, slices.Concat(start, exactly(e.Value, e.SE, e.Lo, e.Hi), ending))
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// ReadFits reads what [WriteFits] wrote. The fits have only Estimates, Converged and Faults. The name is for error messages.
func ReadFits(name string, r io.Reader) (groups []Group[Fit], err error) {
	rows, err := csv.NewReader(r).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(rows) == 0 || !strings.HasPrefix(strings.Join(rows[0], ",")+",", FitsHeader+",") {
		return nil, fmt.Errorf("%s: not a table of estimates for groups: expected the columns %s", name, FitsHeader)
	}
	origins := posterior.NewOriginReader(name, rows[0])
	for i, row := range rows[1:] {
		origin, err := origins.Read(row)
		if err != nil {
			return nil, fmt.Errorf("%s: in row %d, %w", name, i+1, err)
		}
		e := Estimate{Name: row[1]}
		converged, err := strconv.ParseBool(row[6])
		for k, x := range []*float64{&e.Value, &e.SE, &e.Lo, &e.Hi} {
			if err == nil {
				*x, err = strconv.ParseFloat(row[2+k], 64)
			}
		}
		if bad, ok := errors.AsType[*strconv.NumError](err); ok {
			return nil, fmt.Errorf("%s: cannot read %.40q in row %d", name, bad.Num, i+1)
		}
		if label := table.Unguard(row[0]); groups == nil || groups[len(groups)-1].Label != label {
			g := Group[Fit]{Label: label, Result: &Fit{Converged: converged}, Origins: []posterior.Origin{origin}}
			if !converged {
				g.Result.Diagnose(diagnostic.Fault(diagnostic.NotConverged, "the fit did not converge"))
				g.Err = ErrUntrusted
			}
			groups = append(groups, g)
		}
		fit := groups[len(groups)-1].Result
		fit.Estimates = append(fit.Estimates, e)
	}
	return groups, nil
}
