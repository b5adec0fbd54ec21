package mcl

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// A Source supplies named values: [Data], a [Struct], a [File], a [Set] or a [Simulation]. A nil Source supplies none.
// A [Fit] or a [Posterior] is one too, but only of starting values.
type Source interface{ addTo(*sources) }

// Data holds Go numbers, bools and strings, slices of them nested to any depth, and gonum
// vectors and matrices. NaN, a nil pointer and "" are missing values. A [time.Time] is a date, counted in UTC,
// and the zero time is missing. The values are copied.
type Data map[string]any

func (d Data) addTo(s *sources) { s.data = append(s.data, data.Values("the data", d)) }

// Struct supplies the exported fields of a struct. Given a slice of structs, or of pointers to
// them, it supplies each field as a column. The fields may hold whatever [Data] does.
//
// A field matches the model's name exactly or, failing that, but for case. The tag
// `mcl:"name"` gives a field another name, and `mcl:"-"` hides it.
func Struct(value any) Source { return sources{data: []data.Source{data.Struct("the struct", value)}} }

// File supplies the keys of a JSON file, or the columns of a table. It is opened each time that it is used.
func File(fsys fs.FS, name string) Source {
	return sources{data: []data.Source{data.File(name, func() (io.ReadCloser, error) {
		if fsys == nil {
			return nil, errors.New("there is no file system to open " + name + " in")
		}
		return fsys.Open(name)
	})}}
}

// A Set replaces names of the data block by the values of expressions, such as "[1, 2] / 3". It can also hold a
// parameter, or an element such as "b[2]", at a value.
type Set map[string]string

func (set Set) addTo(s *sources) { maps.Copy(s.set, set) }

type sources struct {
	data []data.Source
	set  Set
	// earlier is set for a result that stands for a point.
	earlier *earlier
}

func (s sources) addTo(to *sources) {
	to.data = append(to.data, s.data...)
	s.set.addTo(to)
}

func collect(from ...Source) sources {
	s := sources{set: Set{}}
	for _, source := range from {
		if source != nil {
			source.addTo(&s)
		}
	}
	return s
}

// lease is collect for work that may outlive its call. Once end has returned, that cannot read the sources.
func lease(from ...Source) (s sources, end func()) {
	s = collect(from...)
	s.data, end = data.Lease(s.data)
	return s, end
}

// An Array is a number or a rectangular array of them.
type Array struct {
	// Shape is empty for a number.
	Shape []int
	// Values is in row-major order.
	Values []float64
}

// Dense returns the array as a matrix that shares its values, with a row for each item on
// the first axis, so a vector is a column. It returns nil for an array that is nil or empty.
func (a *Array) Dense() *mat.Dense {
	if a == nil || len(a.Values) == 0 {
		return nil
	}
	rows := 1
	if len(a.Shape) > 0 {
		rows = a.Shape[0]
	}
	return mat.NewDense(rows, len(a.Values)/rows, a.Values)
}

func arrayOf(schema *posterior.Schema, name string, value func(column int) float64) *Array {
	columns, shape := schema.Find(name)
	if columns == nil {
		return nil
	}
	a := &Array{Shape: shape}
	for _, column := range columns {
		a.Values = append(a.Values, value(column))
	}
	return a
}

// A Variable is a named array of data.
type Variable struct {
	Name string
	Array
	// Labels is set for an index, whose values are positions in it, from 1.
	Labels []string
}

func variableOf(v *model.Var) Variable {
	return Variable{v.Name, Array{slices.Clone(v.Shape()), slices.Clone(v.Value.Floats())}, slices.Clone(v.Labels())}
}

// convert makes a list of the API's types from one of the engine's.
func convert[From, To any](list []From, each func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, each(item))
	}
	return converted
}
