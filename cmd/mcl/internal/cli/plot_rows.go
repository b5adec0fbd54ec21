package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/plot"
)

// predictionFlags say which rows a plot predicts for.
type predictionFlags struct {
	Over     []predictor `group:"For band and heat" sep:"none" placeholder:"NAME[=LO:HI:COUNT]" help:"A predictor from the data block or a column of its matrices, and perhaps a grid of its values."`
	New      []string    `group:"For band and heat" sep:"none" placeholder:"FILE" help:"Predict for these rows."`
	Observed string      `group:"For band and heat" placeholder:"NAME" help:"The data to draw on top (default: the variable itself, if it is observed)."`
}

// A predictor is NAME or NAME=LO:HI:COUNT.
type predictor axis

func (p *predictor) UnmarshalText(text []byte) error {
	const most = 200
	if !strings.Contains(string(text), "=") {
		*p = predictor{Name: string(text)}
		return nil
	}
	err := (*axis)(p).UnmarshalText(text)
	if err == nil && (p.Count < 2 || p.Count > most || !(p.Lo < p.Hi) || math.IsInf(p.Hi-p.Lo, 0)) {
		return fmt.Errorf("expected LO below HI, and a COUNT from 2 to %d, but got %q", most, text)
	}
	return err
}

// rows returns the files of --new, or a grid, or nil for the rows of the data.
func (p *plotCommand) rows(m *modelFile, over []plot.Predictor) (sources []mcl.Source, err error) {
	gridded := slices.ContainsFunc(p.Over, func(x predictor) bool { return x.Count > 0 })
	if gridded && p.New != nil {
		return nil, usagef("--new and a grid in --over both say which rows to predict for: give one")
	}
	for _, name := range p.New {
		sources = append(sources, fileSource(name))
	}
	if p.New != nil || !gridded && p.Kind == "band" {
		return sources, nil
	}
	total, stride, grid := 1, 1, mcl.Data{}
	for i := range p.Over {
		if x := &p.Over[i]; x.Count == 0 {
			x.Lo, x.Hi, x.Count = floats.Min(over[i].Observed), floats.Max(over[i].Observed), 30
		}
		total *= p.Over[i].Count
	}
	for _, x := range p.Over {
		steps, values := floats.Span(make([]float64, x.Count), x.Lo, x.Hi), make([]float64, total)
		for row := range values {
			values[row] = steps[row/stride%x.Count]
		}
		column := m.originOf(x.Name).column
		if column == "" {
			return nil, fmt.Errorf(
				"--over %s: a grid needs a name that the data block reads, not one that it computes", x.Name)
		}
		grid[column], stride = values, stride*x.Count
	}
	return []mcl.Source{grid}, nil
}

// An origin says where the model gets a predictor.
type origin struct {
	array  string // of the data block
	place  int    // if that is a matrix, the predictor's column in it, counted from 1
	column string // of the table, unless the array is computed
}

// originOf takes a name of the data block, or a column of the table that a matrix is made of.
func (m *modelFile) originOf(name string) origin {
	info, err := m.info()
	if err != nil {
		return origin{array: name}
	}
	if o := info.Lookup(name); o != nil && o.Place == lang.InData {
		return origin{array: name, column: columnOf(o)}
	}
	for _, o := range info.Objects {
		if o.Kind != lang.DeclaredData {
			continue
		}
		columns := o.Declaration.From
		i := slices.IndexFunc(columns, func(column *lang.String) bool { return column.Value == name })
		if i >= 0 && len(columns) > 1 {
			return origin{array: o.Name, place: i + 1, column: name}
		}
	}
	return origin{array: name}
}

// columnOf returns the column of the table that a variable is read from, or "" if it is computed.
func columnOf(o *lang.Object) string {
	switch {
	case o.Kind != lang.DeclaredData:
		return ""
	case o.Declaration.From != nil:
		return o.Declaration.From[0].Value
	}
	return o.Name
}

func (o origin) expression() string {
	if o.place == 0 {
		return o.array
	}
	return fmt.Sprintf("%s[:, %d]", o.array, o.place)
}

// values returns the predictor in the data, or nil if it is no column of numbers.
func (o origin) values(problem *mcl.Problem) (column []float64) {
	data, ok := problem.Data(o.array)
	switch {
	case !ok || data.Labels != nil:
	case o.place > 0 && len(data.Shape) == 2 && o.place <= data.Shape[1]:
		for row := range slices.Chunk(data.Values, data.Shape[1]) {
			column = append(column, row[o.place-1])
		}
	case o.place == 0 && len(data.Shape) == 1:
		column = data.Values
	}
	return column
}
