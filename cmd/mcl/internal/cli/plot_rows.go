package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/plot"
)

// predictionFlags say which rows a plot predicts for.
type predictionFlags struct {
	Over     []predictor `group:"For predictions and functions" sep:"none" placeholder:"NAME[=LO:HI[:COUNT]]" help:"A predictor from the data block or a column of its matrices, and perhaps a grid of its values."`
	By       string      `group:"For predictions and functions" placeholder:"NAME" help:"Draw an effect for each group of rows that share this column."`
	New      []string    `group:"For predictions and functions" sep:"none" placeholder:"FILE" help:"Predict for these rows."`
	Observed string      `group:"For predictions and functions" placeholder:"NAME" help:"The data to draw on top (default: the variable itself, if it is observed)."`
}

// A span is LO:HI.
type span plot.Range

func (s *span) Decode(ctx *kong.DecodeContext) error {
	text := nextWord(ctx)
	lo, hi, _ := strings.Cut(text, ":")
	if !s.read(lo, hi, parseNumber) {
		return fmt.Errorf("expected LO:HI with LO below HI, but got %q", text)
	}
	return nil
}

func (s *span) read(lo, hi string, parse func(string) (float64, error)) bool {
	var loErr, hiErr error
	s.Lo, loErr = parse(lo)
	s.Hi, hiErr = parse(hi)
	return loErr == nil && hiErr == nil && s.Lo < s.Hi && !math.IsInf(s.Hi-s.Lo, 0)
}

func parseNumber(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

// A predictor is NAME, NAME=LO:HI or NAME=LO:HI:COUNT. LO and HI are numbers or dates.
type predictor struct {
	Name             string
	ends             span
	count            int
	hasRange, isDate bool
}

// maxGrid is the most rows that a grid may have, and maxSteps the most values of one predictor.
const maxGrid, maxSteps = 40000, 5000

func (p *predictor) UnmarshalText(text []byte) (err error) {
	at := strings.LastIndex(string(text), "=")
	if at < 0 {
		*p = predictor{Name: string(text)}
		return nil
	}
	*p = predictor{Name: string(text[:at]), hasRange: true}
	parts := strings.Split(string(text[at+1:]), ":")
	valid := at > 0 && len(parts) == 2
	if at > 0 && len(parts) == 3 {
		p.count, err = strconv.Atoi(parts[2])
		valid = err == nil && p.count >= 2 && p.count <= maxSteps
	}
	if valid && !p.ends.read(parts[0], parts[1], parseNumber) {
		p.isDate = true
		valid = p.ends.read(parts[0], parts[1], data.ParseDate)
	}
	if !valid {
		return fmt.Errorf("expected NAME=LO:HI with LO below HI, and perhaps :COUNT from 2 to %d, but got %q",
			maxSteps, text)
	}
	return nil
}

// steps returns the predictor's grid. What the flag leaves out is the range of the data, and the usual count.
func (p predictor) steps(observed []float64, usual int, logarithmic bool) ([]float64, error) {
	lo, hi := p.ends.Lo, p.ends.Hi
	if !p.hasRange {
		lo, hi = math.Inf(1), math.Inf(-1)
		for _, x := range observed {
			if x > 0 || x <= 0 && !logarithmic {
				lo, hi = min(lo, x), max(hi, x)
			}
		}
	}
	steps, err := plot.Options{LogX: logarithmic}.Grid(lo, hi, cmp.Or(p.count, usual))
	if err != nil {
		return nil, fmt.Errorf("--over %s: %w", p.Name, err)
	}
	return steps, nil
}

// rows returns the files of --new, or a grid, or nil for the rows of the data.
func (p *plotCommand) rows(m *modelFile, over []plot.Predictor) (sources []mcl.Source, err error) {
	gridded := slices.ContainsFunc(p.Over, func(x predictor) bool { return x.hasRange })
	if gridded && p.New != nil {
		return nil, usagef("--new and a grid in --over both say which rows to predict for: give one")
	}
	for _, name := range p.New {
		sources = append(sources, fileSource(name))
	}
	if p.New != nil || !gridded && p.Kind == "band" {
		return sources, nil
	}
	usual := 100
	if p.Kind == "heat" {
		usual = 30
	}
	grid, _, err := p.grid(m, over, usual)
	return []mcl.Source{grid}, err
}

// grid returns rows with every combination of the predictors' steps, and those steps.
func (p *plotCommand) grid(m *modelFile, over []plot.Predictor, usual int) (mcl.Data, [][]float64, error) {
	total, stride, grid := 1, 1, mcl.Data{}
	var all [][]float64
	for i, x := range p.Over {
		steps, err := x.steps(over[i].Observed, usual, i == 0 && p.LogX || i == 1 && p.LogY)
		if err != nil {
			return nil, nil, err
		}
		all, total = append(all, steps), total*len(steps)
	}
	if total > maxGrid {
		return nil, nil, usagef("--over makes a grid of %d rows, but the most is %d", total, maxGrid)
	}
	for i, steps := range all {
		values := make([]float64, total)
		for row := range values {
			values[row] = steps[row/stride%len(steps)]
		}
		column := m.originOf(over[i].Name).column
		if column == "" {
			return nil, nil, fmt.Errorf(
				"--over %s: a grid needs a name that the data block reads, not one that it computes", over[i].Name)
		}
		grid[column], stride = values, stride*len(steps)
	}
	return grid, all, nil
}

// An origin says where the model gets a predictor.
type origin struct {
	array  string // of the data block
	place  int    // if that is a matrix, the predictor's column in it, counted from 1
	column string // of the table, unless the array is computed
	isDate bool
}

// originOf takes a name of the data block, or a column of the table that a matrix is made of.
func (m *modelFile) originOf(name string) origin {
	info, err := m.info()
	if err != nil {
		return origin{array: name}
	}
	if o := info.Lookup(name); o != nil && o.Place == lang.InData {
		isDate := o.Kind == lang.DeclaredData && o.Declaration.Type.Name == "date"
		return origin{array: name, column: columnOf(o), isDate: isDate}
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
	v, ok := problem.Data(o.array)
	switch {
	case !ok || v.Labels != nil:
	case o.place > 0 && len(v.Shape) == 2 && o.place <= v.Shape[1]:
		for row := range slices.Chunk(v.Values, v.Shape[1]) {
			column = append(column, row[o.place-1])
		}
	case o.place == 0 && len(v.Shape) == 1:
		column = v.Values
	}
	return column
}
