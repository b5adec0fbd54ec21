package generate

import (
	"context"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
)

// The names of the quantities that [LogDensities] prepares.
const (
	LogPrior      = "log_prior"
	LogLikelihood = "log_likelihood"
)

// LogDensities prepares the log likelihood of each draw, and the sum of some of its priors.
func LogDensities(
	ctx context.Context, tr *trace.Trace, columns []string, priors []*model.Site,
) (result *Predictions, err error) {
	defer model.Limited(nil, &err)
	logPrior := model.Joined(priors).Sum()
	if logPrior.IsConst() || !tr.Model.HasLikelihood() {
		return nil, lang.Errorf(nil, "the model needs both a likelihood and a prior that is not flat")
	}
	p, err := newPredictor(tr, tr.Model, columns)
	if err != nil {
		return nil, err
	}
	fixed := p.reading.StandIns(computed(tr.Model), model.Values(p.reading.Lacking(tr.Model.Parameters)))
	run, err := tr.Again(ctx, trace.Handler{Likelihood: trace.Score, Fixed: fixed})
	if err != nil {
		return nil, err
	}
	p.vars = []*model.Var{
		{Name: LogPrior, Value: logPrior}, {Name: LogLikelihood, Value: ad.Total(model.LogDensities(run.Sites)...)},
	}
	return p.compile()
}
