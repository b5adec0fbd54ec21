package mcl

import (
	"cmp"
	"runtime"

	"github.com/mcl-lang/mcl/internal/settings"
)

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
	o.Threads = cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	o.MaxBytes = cmp.Or(o.MaxBytes, defaultMaxBytes)
	return o, o.Shard.check()
}

// ResolveFit is like [Model.ResolveSample], for [Problem.Fit].
func (m *Model) ResolveFit(o FitOptions) (FitOptions, error) {
	values, err := m.block.Resolve(settings.Fitting, o.values())
	if err != nil {
		return o, err
	}
	settings.Store(&o, values)
	o.Threads = cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	return o, nil
}

func (o SampleOptions) values() settings.Values { return settings.Read(o, o.Override...) }
func (o FitOptions) values() settings.Values    { return settings.Read(o, o.Override...) }
