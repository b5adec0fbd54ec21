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
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/posterior"
	"github.com/mcl-lang/mcl/stdlib"
)

// ErrUntrusted matches the error that comes with a result that has failed its checks.
var ErrUntrusted = errors.New("the result cannot be trusted")

func untrusted(faults []string) error {
	if len(faults) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrUntrusted, strings.Join(faults, "; "))
}

// An Error is a fault in a model or its data, with its place in the model's source.
// It prints with that line marked. Its parts are Message, Help and Span, whose method
// Position gives the line and the column. Find it with [errors.AsType].
type Error = lang.Error

// A Func is a function written in Go, which [Compile] makes known to one model.
// It has a Name, the names of its Args, and a Value or, for an array, Values. Derivatives are optional.
// [stdlib.Func] describes each field.
// A panic in it ends the calls that are running on that [Problem], with an error.
type Func = stdlib.Func

// A Model is a model file that has been parsed and checked.
type Model struct {
	program *trace.Program
	block   settings.Block
	funcs   []Func
}

// Compile parses and checks the source of a model. The name is what errors call it.
// The model may call the given Go functions beside the built-in ones.
func Compile(name, source string, funcs ...Func) (*Model, error) {
	funcs, err := guard.OwnFuncs(funcs)
	if err != nil {
		return nil, err
	}
	program, err := guard.Recovered(func() (*trace.Program, error) {
		return trace.Compile(name, source, new(guard.Scope).Entries(funcs)...)
	})
	if err != nil {
		return nil, err
	}
	lines, err := program.Settings()
	if err != nil {
		return nil, err
	}
	block, err := settings.NewBlock(lines)
	if err != nil {
		return nil, err
	}
	return &Model{program: program, block: block, funcs: funcs}, nil
}

// DataFiles returns the files that the model names as its data, relative to its own.
func (m *Model) DataFiles() []string { return m.program.DataFiles() }

// Prior returns the model's data and prior blocks as a model of their own, whose draws are those of the prior.
func (m *Model) Prior() *Model { return &Model{program: m.program.Prior(), funcs: m.funcs} }

// Predicting returns the model with further statements at the end of its predict block.
// The name is what errors call them.
func (m *Model) Predicting(name, statements string) (*Model, error) {
	program, err := m.program.Predicting(name, statements)
	if err != nil {
		return nil, err
	}
	return &Model{program: program, block: m.block, funcs: m.funcs}, nil
}

// scoped returns the program for one problem, with a scope of its own if it has Go functions.
func (m *Model) scoped() (*trace.Program, *guard.Scope) {
	if len(m.funcs) == 0 {
		return m.program, nil
	}
	scope := &guard.Scope{}
	return m.program.With(scope.Entries(m.funcs)), scope
}

// Samplers lists the methods of [Problem.Sample].
func Samplers() []string { return settings.Methods(settings.Sampling) }

// Optimisers lists the methods of [Problem.Fit].
func Optimisers() []string { return settings.Methods(settings.Fitting) }

// Defaults returns the options of sampling that the model's infer block sets, and that its method uses.
func (m *Model) Defaults() (o SampleOptions) {
	settings.Store(&o, m.block.Defaults(settings.Sampling))
	return o
}

// FitDefaults is like [Model.Defaults], for a fit.
func (m *Model) FitDefaults() (o FitOptions) {
	settings.Store(&o, m.block.Defaults(settings.Fitting))
	return o
}

// ResolveSample returns the options that [Problem.Sample] would run with, or the error that it would refuse them with.
// What mcl chooses during a run stays zero.
func (m *Model) ResolveSample(o SampleOptions) (SampleOptions, error) {
	values, err := m.block.Resolve(settings.Sampling, o.values())
	if err != nil {
		return o, err
	}
	settings.Store(&o, values)
	if needed := posterior.ESSForLevel(o.Level); o.Draws == 0 && o.ESS == 0 && needed > infer.DefaultESS {
		o.ESS = needed
	}
	o.Threads = threadsOrAll(o.Threads)
	return o, o.Shard.check()
}

// ResolveFit is like [Model.ResolveSample], for [Problem.Fit].
func (m *Model) ResolveFit(o FitOptions) (FitOptions, error) {
	values, err := m.block.Resolve(settings.Fitting, o.values())
	if err != nil {
		return o, err
	}
	settings.Store(&o, values)
	o.Threads = threadsOrAll(o.Threads)
	return o, nil
}

func (o SampleOptions) values() settings.Values { return settings.Read(o, o.Override...) }
func (o FitOptions) values() settings.Values    { return settings.Read(o, o.Override...) }

func threadsOrAll(threads int) int { return cmp.Or(threads, runtime.GOMAXPROCS(0)) }
