// Package mcl compiles probabilistic models, binds them to data, and samples or fits them.
// It does all that the mcl command does.
//
//	model, err := mcl.Compile("schools.mcl", source)
//	problem, err := model.Bind(ctx, mcl.Data{"y": y, "sigma": sigma})
//	post, err := problem.Sample(ctx, mcl.SampleOptions{Seed: 1})
//	fmt.Println(post.Summary())
//
// # Where to look
//
// [Compile] turns text into a [Model], which may call a [Func] written in Go. [Model.Bind] gives
// it [Data], a [Struct] or a [File], and returns a [Problem]. Then:
//
//   - [Problem.Sample] draws a [Posterior], whose variables [Posterior.Array] returns by name.
//   - [Problem.Fit] finds the maximum likelihood or the posterior mode.
//   - [Problem.Predict] replicates the observations, or predicts new rows.
//   - [Compare] ranks problems by cross-validation.
//   - [Model.Simulate] makes up a data set.
//
// The zero value of each kind of options gives the defaults.
//
// # Errors
//
// A fault in a model or its data is an [Error], with its place. A result that fails its
// checks, such as draws that have not converged, comes with an error that matches [ErrUntrusted].
// A panic while a model is compiled, bound or run, on any goroutine of that call, is returned as an error.
//
// # Concurrency and cancellation
//
// A Model and a Problem are immutable and safe for concurrent use. A call returns promptly once its
// context has ended. A step that cannot be interrupted is then finished in the background, and dropped.
//
// The package has no global state, prints nothing, and opens no file unless it is handed an [io/fs.FS].
package mcl

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/lang"
)

// ErrUntrusted matches the error that comes with a result that has failed its checks.
var ErrUntrusted = errors.New("the result cannot be trusted")

// An Error is a fault in a model or its data, with its place in the model's source.
// It prints with that line marked. Its parts are Message, Help and Span, whose method
// Position gives the line and the column. Find it with [errors.AsType].
type Error = lang.Error

// A Model is a model file that has been parsed and checked.
type Model struct {
	model *model.Model
	block settings.Block
	funcs []Func
}

// Compile parses and checks the source of a model. The name is what errors call it.
// The model may call the given Go functions beside the built-in ones.
func Compile(name, source string, funcs ...Func) (*Model, error) {
	funcs, err := ownFuncs(funcs)
	if err != nil {
		return nil, err
	}
	compiled, err := recovered(func() (*model.Model, error) {
		return model.Compile(name, source, new(alarm).entries(funcs)...)
	})
	if err != nil {
		return nil, err
	}
	lines, err := compiled.Settings()
	if err != nil {
		return nil, err
	}
	block, err := settings.NewBlock(lines)
	if err != nil {
		return nil, err
	}
	return &Model{model: compiled, block: block, funcs: funcs}, nil
}

// DataFiles returns the files that the model names as its data, relative to its own.
func (m *Model) DataFiles() []string { return m.model.DataFiles() }

// A Problem is a model with its data.
type Problem struct {
	model   *Model
	problem *model.Problem
	alarm   *alarm
	// identity is the problem's own or, for a group of rows, that of the whole data.
	identity func() model.Identity
}

// Bind reads the model's data from the sources, and checks the two against each other.
func (m *Model) Bind(ctx context.Context, from ...Source) (*Problem, error) {
	s, recall := lend(from...)
	defer recall()
	own, alarm := m.armed()
	problem, err := promptly(ctx, alarm, func(ctx context.Context) (*model.Problem, error) { return own.model.Bind(ctx, s.data, s.set) })
	if err != nil {
		return nil, err
	}
	return &Problem{m, problem, alarm, sync.OnceValue(problem.Identity)}, nil
}

// Notes says what was done with the data: how many values are missing, and how many rows were dropped.
func (p *Problem) Notes() []string { return append([]string(nil), p.problem.Notes...) }

// A Size is the Name of a size, such as N, with the Length that the data gives it.
type Size = model.Size

// Sizes returns the named sizes.
func (p *Problem) Sizes() []Size { return p.problem.Sizes() }

// A Parameter is the Name and the Shape of an unknown.
type Parameter = model.Parameter

// Parameters returns the unknowns, in the order of the model.
func (p *Problem) Parameters() []Parameter { return p.problem.Parameters() }

// Eval runs statements and function definitions, and returns the value of the last
// statement, or nil if it has none. The seed decides any random draws.
func Eval(ctx context.Context, text string, seed uint64) (*Array, error) {
	return promptly(ctx, nil, func(ctx context.Context) (*Array, error) {
		return model.Eval(ctx, "eval", text, rand.New(rand.NewPCG(seed, 0x6d636c)))
	})
}
