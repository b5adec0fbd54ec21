package mcl

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/table"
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
