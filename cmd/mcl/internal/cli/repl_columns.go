package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/cmd/mcl/internal/repl"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/table"
)

// Columns reads each column as numbers if it can, or else as dates, or else as labels.
func (replHost) Columns(ctx context.Context, file, decimal string) ([]repl.Column, error) {
	source := data.File(file, func() (io.ReadCloser, error) { return dataFiles{}.Open(file) })
	var plain data.Want
	if decimal != "" {
		plain.Decimal = decimal[0]
	}
	first := plain
	first.Column = 1 // or a table without a header is refused
	contents, err := source.Read(ctx, []data.Want{first})
	if err != nil {
		return nil, err
	}
	var columns []repl.Column
	for i, name := range contents.Names() {
		column := repl.Column{Name: name}
		if contents.Headless {
			column = repl.Column{Name: fmt.Sprint("col_", i+1), Position: i + 1}
		}
		columns = append(columns, column)
	}
	for _, kind := range []repl.ColumnKind{repl.Numbers, repl.Dates, repl.Labels} {
		want := plain
		want.Labels = kind == repl.Labels
		if kind == repl.Dates {
			want.Dates = data.AnyOrder
		}
		if err := readAs(ctx, source, columns, kind, want); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// readAs describes those of the columns that have no kind yet, and can be read as this one.
func readAs(ctx context.Context, source data.Source, columns []repl.Column, kind repl.ColumnKind, as data.Want) error {
	var wants []data.Want
	var open []*repl.Column
	for i, column := range columns {
		if column.Kind == repl.Unreadable {
			as.Name, as.Column = column.Name, column.Position
			wants, open = append(wants, as), append(open, &columns[i])
		}
	}
	if wants == nil {
		return nil
	}
	contents, err := source.Read(ctx, wants)
	if err != nil {
		return err
	}
	for i, column := range open {
		switch a, err := contents.Get(wants[i]); {
		case err != nil:
			column.Summary = cmp.Or(column.Summary, err.Error())
		case a == nil:
			column.Summary = "it cannot be found by its name"
		default:
			column.Kind, column.Shape, column.Summary = kind, a.Shape, describeColumn(a, kind)
		}
	}
	return nil
}

func describeColumn(a *data.Array, kind repl.ColumnKind) string {
	const mostLabels, longestLabel = 4, 20
	write := func(x float64) string {
		if date, ok := data.FormatDate(x); ok && kind == repl.Dates {
			return date
		}
		return fmt.Sprintf("%.6g", x)
	}
	known := slices.DeleteFunc(slices.Clone(a.Numbers), math.IsNaN)
	text := counted(len(known), "value")
	switch {
	case len(known) == 0:
	case kind == repl.Labels:
		var shown []string
		for _, label := range a.Labels[:min(len(a.Labels), mostLabels)] {
			shown = append(shown, table.Shorten(table.Printable(label), longestLabel))
		}
		if len(a.Labels) > mostLabels {
			shown = append(shown, "…")
		}
		text += " with " + counted(len(a.Labels), "label") + ": " + strings.Join(shown, ", ")
	case len(a.Shape) == 0:
		text = write(known[0])
	default:
		text += " from " + write(slices.Min(known)) + " to " + write(slices.Max(known))
	}
	if missing := len(a.Numbers) - len(known); missing > 0 {
		text += fmt.Sprintf("; %d missing", missing)
	}
	return text
}
