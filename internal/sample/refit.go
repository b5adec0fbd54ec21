package sample

import (
	"context"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/settings"
)

// Refit draws from a variant of the job's model. Settings that suit one posterior need not suit another, so it keeps
// only the job's start, its limits and its goals, and runs chains until they have converged.
func (j Job) Refit(ctx context.Context, m *model.Model, seed uint64) (result *Result, err error) {
	o := j.Options
	j.Temperature, j.Options = 1, infer.Options{
		Method: settings.Auto, Seed: seed, Threads: o.Threads, MaxBytes: o.MaxBytes,
		ESS: o.ESS, TargetAccept: o.TargetAccept,
	}
	if o.Method == infer.TemperMethod { // the peaks that called for it remain
		j.Options.Method = o.Method
	}
	faults := density.WithAccurateODEs(ctx, m, density.HarmlessAtDraws, func(m *model.Model) density.Points {
		result, err = j.chains(ctx, m)
		return result.points()
	})
	if result != nil {
		result.Diagnose(faults...)
	}
	return result, err
}
