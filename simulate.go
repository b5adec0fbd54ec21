package mcl

import (
	"bufio"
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
	out := bufio.NewWriter(w)
	put := func(text string) { _, _ = out.WriteString(text) } // Flush reports any error
	quote := func(text string) string {
		quoted, _ := json.Marshal(text) // a string always has an encoding
		return string(quoted)
	}
	put("{")
	for i, v := range s.Data {
		if i > 0 {
			put(",")
		}
		put("\n  " + quote(v.Name) + ": ")
		next := 0
		var nest func(shape []int)
		nest = func(shape []int) {
			if len(shape) > 0 {
				put("[")
				for k := range shape[0] {
					put(", "[:min(k, 1)*2])
					nest(shape[1:])
				}
				put("]")
				return
			}
			switch x := v.Values[next]; {
			case math.IsNaN(x):
				put("null")
			case v.Labels != nil || math.IsInf(x, 0):
				put(quote(cell(v, next)))
			default:
				put(cell(v, next))
			}
			next++
		}
		nest(v.Shape)
	}
	put("\n}\n")
	return out.Flush()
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
