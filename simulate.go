package mcl

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/mcl-lang/mcl/data"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/model"
)

// A Simulation is a data set that was drawn from a model. It is a [Source], so a model can be bound to it.
type Simulation struct{ model.Simulation }

// Simulate draws the outcomes of the likelihood. The sources give the predictors and the sizes.
// A [Set] can also fix parameters; the others are drawn from their priors.
func (m *Model) Simulate(ctx context.Context, seed uint64, from ...Source) (*Simulation, error) {
	s, recall := lend(from...)
	defer recall()
	own, alarm := m.armed()
	result, err := promptly(ctx, alarm, func(ctx context.Context) (*model.Simulation, error) {
		return own.model.Simulate(ctx, s.data, s.set, rand.New(rand.NewPCG(seed, 0x73696d756c617465)))
	})
	if err != nil {
		return nil, err
	}
	return &Simulation{*result}, nil
}

func (s *Simulation) addTo(to *sources) {
	if s == nil {
		return
	}
	to.data = append(to.data, data.File("the simulation", func() (io.ReadCloser, error) {
		var text bytes.Buffer
		return io.NopCloser(&text), s.WriteJSON(&text)
	}))
}

// String lists the parameters that were used. A long list is abridged.
func (s *Simulation) String() string {
	const most = 10 // of each array
	rows, names := [][]string{{"parameter", "value"}}, s.Elements
	for _, p := range s.Parameters {
		for i, x := range p.Values[:min(len(p.Values), most)] {
			rows = append(rows, []string{table.Printable(names[i]), figure(x, 6)})
		}
		if names = names[len(p.Values):]; len(p.Values) > most {
			rows = append(rows, []string{fmt.Sprintf("... %d more of %s", len(p.Values)-most, p.Name)})
		}
	}
	return table.Align(rows)
}

// WriteJSON writes the data as one object, with labels as text and numbers that read back exactly.
func (s *Simulation) WriteJSON(w io.Writer) error {
	text := []byte("{")
	for i, v := range s.Data {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendJSON(fmt.Appendf(text, "\n  %s: ", jsonString(v.Name)), v, v.Shape, 0)
	}
	_, err := w.Write(append(text, "\n}\n"...))
	return err
}

// appendJSON appends the part of v that has the given shape, and is item i among such parts.
func appendJSON(text []byte, v Variable, shape []int, i int) []byte {
	switch {
	case len(shape) > 0:
		text = append(text, '[')
		for k := range shape[0] {
			if k > 0 {
				text = append(text, ", "...)
			}
			text = appendJSON(text, v, shape[1:], i*shape[0]+k)
		}
		return append(text, ']')
	case math.IsNaN(v.Values[i]):
		return append(text, "null"...)
	case v.Labels != nil || math.IsInf(v.Values[i], 0):
		return append(text, jsonString(cell(v, i))...)
	}
	return append(text, cell(v, i)...)
}

func jsonString(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always has an encoding
	return quoted
}

func cell(v Variable, i int) string {
	switch x := v.Values[i]; {
	case math.IsNaN(x):
		return "NA"
	case v.Labels != nil:
		return v.Labels[int(x)-1]
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return strconv.FormatInt(int64(x), 10)
	default:
		return exactly(x)[0]
	}
}

// Scalars returns the lone numbers of the data, which a table has no place for.
func (s *Simulation) Scalars() Set {
	set := Set{}
	for _, v := range s.Data {
		if len(v.Shape) == 0 {
			set[v.Name] = cell(v, 0)
		}
	}
	return set
}

// WriteCSV writes the data as a table, without its [Simulation.Scalars]. The rest must be equally long vectors.
func (s *Simulation) WriteCSV(w io.Writer) error {
	columns := slices.DeleteFunc(slices.Clone(s.Data), func(v Variable) bool { return len(v.Shape) == 0 })
	if len(columns) == 0 {
		columns = s.Data
	}
	var header []string
	for _, v := range columns {
		if header = append(header, table.Guard(v.Name)); len(v.Shape) > 1 || len(v.Values) != len(columns[0].Values) {
			return fmt.Errorf("%s does not fit in a table, whose columns are equally long vectors: write JSON instead", v.Name)
		}
	}
	row := make([]string, len(columns))
	return writeCSV(w, header, len(columns[0].Values), func(i int) []string {
		for j, v := range columns {
			row[j] = table.Guard(cell(v, i))
		}
		return row
	})
}
