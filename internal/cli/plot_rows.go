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
	Over     []predictor `group:"For band and heat" sep:"none" placeholder:"NAME[=LO:HI:COUNT]" help:"A predictor from the data block, and perhaps a grid of its values."`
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
		column := m.columnOf(x.Name)
		if column == "" {
			return nil, fmt.Errorf("--over %s: a grid needs a name that the data block reads, not one that it computes", x.Name)
		}
		grid[column], stride = values, stride*x.Count
	}
	return []mcl.Source{grid}, nil
}

// columnOf returns the column that a name of the data block is read from, if any.
func (m *modelFile) columnOf(name string) string {
	file, err := lang.Parse(m.name, m.source)
	if err != nil || file.Data == nil {
		return ""
	}
	for _, s := range file.Data.Body {
		if d, ok := s.(*lang.Declare); ok && d.Name.Name == name {
			if len(d.From) > 0 {
				return d.From[0].Value
			}
			return name
		}
	}
	return ""
}
