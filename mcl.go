// Package mcl compiles probabilistic models, binds them to data, and draws from
// their posteriors.
//
//	model, err := mcl.Compile("schools.mcl", source)
//	problem, err := model.Bind(ctx, mcl.Data{"y": y, "sigma": sigma})
//	post, err := problem.Sample(ctx, mcl.SampleOptions{Seed: 1})
//	fmt.Println(post.Summary())
//
// A [Model] and a [Problem] are immutable and safe for concurrent use. The package
// prints nothing, and opens no file unless it is handed an [io/fs.FS].
package mcl

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"

	"github.com/mcl-lang/mcl/data"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/model"
)

// ErrUntrusted matches the error that comes with a result that has failed its checks.
var ErrUntrusted = errors.New("the result cannot be trusted")

// An Error is a fault in a model or its data, with its place in the model's source.
type Error = lang.Error

// An Array is a number or a rectangular array of them, in row-major order.
type Array = model.Array

// A Model is a model file that has been parsed and checked.
type Model struct {
	model    *model.Model
	defaults SampleOptions
	fitting  FitOptions
}

// Compile parses and checks the source of a model. The name is what errors call it.
func Compile(name, source string) (*Model, error) {
	compiled, err := model.Compile(name, source)
	if err != nil {
		return nil, err
	}
	m := &Model{model: compiled}
	if err := m.readSettings(); err != nil {
		return nil, err
	}
	return m, nil
}

// DataFiles returns the files that the model names as its data, relative to its own.
func (m *Model) DataFiles() []string { return m.model.DataFiles() }

// A Source supplies named values: [Data], a [File], or a [Set].
type Source interface{ addTo(*sources) }

type sources struct {
	data []data.Source
	set  Set
}

// Data holds Go numbers, bools and strings, slices of them nested to any depth, and
// gonum vectors and matrices. NaN is a missing value. The values are copied.
type Data map[string]any

func (d Data) addTo(s *sources) { s.data = append(s.data, data.Values("the data", d)) }

// A Set replaces names of the data block by the values of expressions, such as "[1, 2] / 3".
type Set map[string]string

func (set Set) addTo(s *sources) { maps.Copy(s.set, set) }

type file struct{ data.Source }

func (f file) addTo(s *sources) { s.data = append(s.data, f.Source) }

// File is a JSON file or a table.
func File(fsys fs.FS, name string) Source {
	return file{data.File(name, func() (io.ReadCloser, error) { return fsys.Open(name) })}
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

// A Problem is a model with its data.
type Problem struct {
	model   *Model
	problem *model.Problem
}

// Bind reads the model's data from the sources, and checks the two against each other.
func (m *Model) Bind(ctx context.Context, from ...Source) (*Problem, error) {
	s := collect(from...)
	problem, err := m.model.Bind(ctx, s.data, s.set)
	if err != nil {
		return nil, err
	}
	return &Problem{m, problem}, nil
}

// Notes says what was done with the data: how many values are missing, and how many rows were dropped.
func (p *Problem) Notes() []string { return append([]string(nil), p.problem.Notes...) }

// A Size is a named size, such as N, with the length that the data gives it.
type Size = model.Size

// Sizes returns the named sizes.
func (p *Problem) Sizes() []Size { return p.problem.Sizes() }

// A Parameter is the name and the shape of an unknown.
type Parameter = model.Parameter

// Parameters returns the unknowns, in the order of the model.
func (p *Problem) Parameters() []Parameter { return p.problem.Parameters() }

// Eval runs statements and function definitions, and returns the value of the last
// statement, or nil if it has none. The seed decides any random draws.
func Eval(ctx context.Context, text string, seed uint64) (*Array, error) {
	return model.Eval(ctx, "eval", text, rand.New(rand.NewPCG(seed, 0x6d636c)))
}
