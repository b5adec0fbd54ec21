package mcl

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/posterior"
)

// FitsHeader is the first line of the table that [WriteFits] writes.
const FitsHeader = posterior.GroupColumn + ",name,estimate,se,lo,hi,converged"

// WriteFits writes the estimates of the groups that have any, as one table.
func WriteFits(w io.Writer, groups []Group[Fit]) error {
	rows := [][]string{strings.Split(FitsHeader, ",")}
	for _, g := range groups {
		if g.Result == nil {
			continue
		}
		for _, e := range g.Result.Estimates {
			rows = append(rows, slices.Concat([]string{table.Guard(g.Label), e.Name}, exactly(e.Value, e.SE, e.Lo, e.Hi), []string{strconv.FormatBool(g.Result.Converged)}))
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
	if len(rows) == 0 || !slices.Equal(rows[0], strings.Split(FitsHeader, ",")) {
		return nil, fmt.Errorf("%s: not a table of estimates for groups: expected the columns %s", name, FitsHeader)
	}
	for i, row := range rows[1:] {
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
			g := Group[Fit]{Label: label, Result: &Fit{Converged: converged}}
			if !converged {
				g.Result.Faults, g.Err = []string{"the fit did not converge"}, ErrUntrusted
			}
			groups = append(groups, g)
		}
		fit := groups[len(groups)-1].Result
		fit.Estimates = append(fit.Estimates, e)
	}
	return groups, nil
}

// MergeFits joins the groups of several shards, and refuses any that occurs twice. Its errors are those of [Model.FitBy].
func MergeFits(shards ...[]Group[Fit]) ([]Group[Fit], error) {
	groups, seen := slices.Concat(shards...), map[string]bool{}
	for _, g := range groups {
		if seen[g.Label] {
			return nil, fmt.Errorf("the group %q occurs twice", g.Label)
		}
		seen[g.Label] = true
	}
	return groups, gravest(groups)
}
