package mcl

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// An earlier is one point of a result, for another run to start from.
type earlier struct {
	schema *posterior.Schema
	values []float64
}

func (f *Fit) earlier() *earlier {
	return &earlier{f.Schema(), convert(f.Estimates, func(e Estimate) float64 { return e.Value })}
}

// lastDraw stands for a posterior, since a mean may lie between its peaks or outside a parameter's type.
func lastDraw(d *posterior.Draws, chain int) *earlier {
	return &earlier{d.Schema(), d.Row(chain, d.Len()-1)}
}

func (f *Fit) addTo(to *sources) {
	if f != nil {
		f.earlier().addTo(to)
	}
}

func (p *Posterior) addTo(to *sources) {
	switch {
	case p == nil:
	case p.Draws == nil || p.Len() == 0:
		(&earlier{schema: posterior.NewSchema()}).addTo(to)
	default:
		lastDraw(p.Draws, 0).addTo(to)
	}
}

func (e *earlier) addTo(to *sources) {
	to.earlier = e
	to.data = append(to.data, data.File("the earlier result", func() (io.ReadCloser, error) {
		return nil, errors.New("a Fit or a Posterior is no data: it can only give starting values, as Init")
	}))
}

// pointFor is valuesFor, but refuses a result that has nothing to do with the model.
func (e *earlier) pointFor(m *model.Model) (model.Point, error) {
	isKnown := func(v *model.Var) bool { return e.columnsOf(v) != nil }
	if len(m.Parameters) > 0 && !slices.ContainsFunc(m.Parameters, isKnown) {
		return nil, fmt.Errorf("the earlier result has no value for any parameter of %s", m.Name)
	}
	return e.valuesFor(m), nil
}

// checkCovers refuses a result that lacks an element, where no other value may stand in for that.
func (e *earlier) checkCovers(m *model.Model) error {
	byName := e.byName()
	for _, v := range m.Parameters {
		for _, name := range v.ElementNames() {
			if _, ok := byName[name]; !ok {
				return fmt.Errorf("the earlier result has no value for %s", name)
			}
		}
	}
	return nil
}

func (e *earlier) byName() map[string]float64 {
	byName := map[string]float64{}
	for column, name := range e.schema.Names() {
		byName[name] = e.values[column]
	}
	return byName
}

func (e *earlier) columnsOf(v *model.Var) []int {
	old, _ := e.schema.Var(v.Layout().Name)
	return old.Columns
}

// valuesFor matches elements by their labels, and gives a new one the mean of its variable. It leaves out a parameter
// that its type would then refuse, as a simplex of another length, or a value on or beyond a bound.
func (e *earlier) valuesFor(m *model.Model) model.Point {
	point, byName := model.Point{}, e.byName()
	for _, v := range m.Parameters {
		old := convert(e.columnsOf(v), func(column int) float64 { return e.values[column] })
		if old == nil {
			continue
		}
		typical := stat.Mean(old, nil)
		if v.Type.Discrete {
			typical = math.Round(typical)
		}
		values := convert(v.ElementNames(), func(name string) float64 {
			if value, ok := byName[name]; ok {
				return value
			}
			return typical
		})
		point[v.Name] = model.Array{Shape: v.Shape(), Values: values}
		if _, err := m.ValuesAt(point); err != nil || isOnBound(v, values) {
			delete(point, v.Name)
		}
	}
	return point
}

func isOnBound(v *model.Var, values []float64) bool {
	if v.Type.Discrete {
		return false
	}
	free := v.Type.Unconstrain(ad.Const(values, v.Shape()...))
	return free.IsConst() && slices.ContainsFunc(free.Floats(), model.NotFinite)
}
