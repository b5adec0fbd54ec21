// Package estimates writes and reads the table that holds the fits of several groups of rows.
package estimates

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

// Header starts the table's first line. The columns of the origins follow.
const Header = posterior.GroupColumn + ",name,estimate,se,lo,hi,converged"

// DefaultLevel is the coverage of the intervals, unless a column named levelColumn gives another.
const (
	DefaultLevel = 0.95
	levelColumn  = "level__"
)

// A Group is all that the table records of one fit.
type Group struct {
	Label     string
	Converged bool
	Level     float64
	Origin    posterior.Origin
	Rows      []Row
}

// A Row is the estimate of one element, with its standard error and its interval.
type Row struct {
	Name              string
	Value, SE, Lo, Hi float64
}

// Write writes the groups as one table, with numbers that read back exactly.
func Write(w io.Writer, groups []Group) error {
	var origins []posterior.Origin
	for _, g := range groups {
		origins = append(origins, g.Origin)
	}
	originNames := posterior.OriginColumns(origins)
	records := [][]string{append(strings.Split(Header, ","), originNames...)}
	hasLevel := slices.ContainsFunc(groups, func(g Group) bool { return g.Level != DefaultLevel })
	if hasLevel {
		records[0] = append(records[0], levelColumn)
	}
	for _, g := range groups {
		ending := []string{strconv.FormatBool(g.Converged)}
		for _, x := range g.Origin.Cells(originNames) {
			ending = append(ending, strconv.FormatFloat(x, 'f', -1, 64))
		}
		if hasLevel {
			ending = append(ending, table.Exactly(g.Level)...)
		}
		for _, row := range g.Rows {
			record := []string{table.Guard(g.Label), row.Name}
			for _, x := range []float64{row.Value, row.SE, row.Lo, row.Hi} {
				record = append(record, strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+"))
			}
			records = append(records, slices.Concat(record, ending))
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// Read reads what [Write] wrote. The name is that of the file, for error messages.
func Read(name string, r io.Reader) (groups []Group, err error) {
	records, err := csv.NewReader(r).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(records) == 0 || !strings.HasPrefix(strings.Join(records[0], ",")+",", Header+",") {
		return nil, fmt.Errorf("%s: not a table of estimates for groups: expected the columns %s", name, Header)
	}
	origins := posterior.NewOriginReader(name, records[0])
	for i, record := range records[1:] {
		origin, err := origins.Read(record)
		if err != nil {
			return nil, fmt.Errorf("%s: in row %d, %w", name, i+1, err)
		}
		row, converged, err := parseRow(record)
		level := DefaultLevel
		if j := slices.Index(records[0], levelColumn); j >= 0 && err == nil {
			level, err = strconv.ParseFloat(record[j], 64)
		}
		if bad, ok := errors.AsType[*strconv.NumError](err); ok {
			return nil, fmt.Errorf("%s: cannot read %.40q in row %d", name, bad.Num, i+1)
		}
		label := table.Unguard(record[0])
		if groups == nil || groups[len(groups)-1].Label != label {
			groups = append(groups, Group{Label: label, Converged: converged, Level: level, Origin: origin})
		}
		last := &groups[len(groups)-1]
		last.Rows = append(last.Rows, row)
	}
	return groups, nil
}

func parseRow(record []string) (row Row, converged bool, err error) {
	row.Name = record[1]
	for k, x := range []*float64{&row.Value, &row.SE, &row.Lo, &row.Hi} {
		*x, err = strconv.ParseFloat(record[2+k], 64)
		if err != nil {
			return Row{}, false, err
		}
	}
	converged, err = strconv.ParseBool(record[6])
	return row, converged, err
}
