package trace

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// An Effect is what a ~ does in a block that is traced again.
type Effect int

// The effects.
const (
	Skip   Effect = iota // the block does not run at all
	Ignore               // only its assignments do
	Score                // it adds a site with a log density, as in the first trace
	Draw                 // it draws its left side, which later statements read
)

// A Handler says how a further trace differs from the first. The data and the parameters stay the same.
type Handler struct {
	// Prior is Ignore unless it is Draw. At most one of the other two blocks may run.
	Prior, Likelihood, Proposal Effect
	// Predict runs that block, and after it any script.
	Predict bool
	Pool    Pool // may be nil
	// Fixed has values to use in place of parameters, and of what a block has computed at its end.
	// A ~ on a parameter among them does nothing.
	Fixed map[string]ad.Value
	// Kept has, for a prior that is drawn, the parameters of which only some elements are.
	Kept map[string]Kept
	// Random gives the random numbers of draws at once. If it is nil, they are inputs of the graphs.
	Random *rand.Rand

	// The rest is for a likelihood that is drawn.

	// Undrawn gives the value that an outcome has until its ~. If it is nil, that is the data's.
	Undrawn func(*model.Var) ad.Value
	// KeepGiven makes later statements read the data's own value of an outcome, where it has one.
	KeepGiven bool
	// ClearMarks adds a site for each mark of censoring.
	ClearMarks bool
}

// Kept is the part of a parameter that has its value already. IsKept is a constant, and 1 for those elements.
type Kept struct{ Value, IsKept ad.Value }

// A Run is what a further trace has found.
type Run struct {
	Sites []*model.Site
	// Draws has a value for each parameter, if a block has drawn them. Each may read the others' inputs.
	Draws []ad.Value
	// Predicted has what the predict block saves or, after a script, the value of its last statement.
	Predicted []*model.Var
	Uniforms  []ad.Value
	Notes     []string
}

// Again traces the model once more.
func (tr *Trace) Again(ctx context.Context, h Handler) (_ *Run, err error) {
	defer model.Limited(nil, &err)
	if h.Likelihood == Draw {
		if err := tr.checkDrawable(); err != nil {
			return nil, err
		}
	}
	r := &rerun{Trace: tr, Handler: h, t: tr.tracer(ctx), drawn: map[*model.Var]ad.Value{}}
	for _, step := range []func() error{r.prior, r.proposal, r.likelihood, r.predict} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if err := r.t.imputations.check(r.t.needs, tr.missingHelp); err != nil {
		return nil, err
	}
	r.run.Sites, r.run.Uniforms = modelSites(r.t.sites), r.t.uniforms
	if r.t.statistics != nil {
		r.run.Notes = append(r.run.Notes, r.t.statistics.notes...)
	}
	return &r.run, nil
}

// checkDrawable refuses a likelihood with a potential before any other fault can hide that.
func (tr *Trace) checkDrawable() error {
	if s := tr.program.potential; s != nil {
		return potentialError(s)
	}
	for _, s := range tr.observations {
		if s.Kind == model.Potential {
			return potentialError(s.At)
		}
	}
	return nil
}

// A rerun is a call of Again.
type rerun struct {
	*Trace
	Handler
	t     *tracer
	drawn map[*model.Var]ad.Value // of the parameters whose priors came with their declarations
	run   Run
}

// block traces one, and then puts in the fixed values.
func (r *rerun) block(b block, place lang.Place, body []lang.Stmt) ([]*site, error) {
	sites, err := r.t.runBlock(b, place, body)
	for _, v := range r.t.scope.variables {
		if x, fixed := r.Fixed[v.name]; fixed && r.holdings[v.name] == nil {
			v.value.Array, v.patches = x, nil
		}
	}
	return sites, err
}

func (r *rerun) prior() error {
	var b block = ignoringBlock{r}
	if r.Prior == Draw {
		b = ancestralBlock{drawingBlock{r.Random}, r}
	}
	_, err := r.block(b, lang.InPrior, r.program.file.Prior.Statements())
	if err == nil && r.Prior == Draw {
		r.collectDraws()
	}
	return err
}

func (r *rerun) collectDraws() {
	for _, p := range r.declaredParameters() {
		x, ok := r.drawn[p]
		if !ok {
			x = r.t.scope.find(p.Name).whole().Array
		}
		if !ok && p.Fills != nil {
			x = x.Pick(nil, p.Positions, p.Size())
		}
		r.run.Draws = append(r.run.Draws, x)
	}
}

func (r *rerun) proposal() error {
	body := r.program.file.Proposal.Statements()
	switch r.Proposal {
	case Score:
		sites, err := r.block(proposalBlock{}, lang.InProposal, body)
		if err != nil {
			return err
		}
		return checkProposed(r.t.scope, r.Model.Parameters, sites)
	case Draw:
		r.t.block, r.t.place = ancestralBlock{drawingBlock{r.Random}, r}, lang.InProposal
		r.t.scope = &scope{parent: r.t.scope, sealed: true}
		for _, p := range r.declared {
			defineParameter(r.t, p, p.Value)
		}
		_, err := r.t.run(body)
		if err == nil {
			r.collectDraws()
		}
		return err
	}
	return nil
}

func (r *rerun) likelihood() (err error) {
	body := r.program.file.Likelihood.Statements()
	switch r.Likelihood {
	case Ignore:
		_, err = r.block(ignoringBlock{r}, lang.InLikelihood, body)
	case Score:
		_, err = r.block(likelihoodBlock{}, lang.InLikelihood, body)
	case Draw:
		_, err = replicatingBlock{drawingBlock{r.Random}, &r.Handler, r.carried}.run(r.t)
		r.run.Notes = r.program.censoringNotes()
	}
	return err
}

func (r *rerun) predict() error {
	if !r.Predict {
		return nil
	}
	r.carried.dropFrom(r.t)
	body := r.program.file.Predict.Statements()
	own := len(body) - len(r.script)
	if _, err := r.block(drawingBlock{r.Random}, lang.InPredict, body[:own]); err != nil {
		return err
	}
	if r.script == nil {
		r.run.Predicted = r.program.savedIn(r.t.scope, model.Predicted)
		return nil
	}
	last, err := lastValue(r.t, r.script, r.Pool)
	r.run.Predicted = []*model.Var{last}
	return err
}

// declaredParameters leaves out those that stand for missing data.
func (tr *Trace) declaredParameters() []*model.Var {
	return model.Where(tr.Model.Parameters, func(p *model.Var) bool { return !p.IsImputed() })
}

// ignoringBlock only defines names, with the parameters of the first trace.
type ignoringBlock struct{ *rerun }

func (ignoringBlock) noise(*tracer) stdlib.Noise         { return nil }
func (ignoringBlock) target(*tracer, *lang.Target) error { return nil }

func (b ignoringBlock) declare(t *tracer, s *lang.Declare) error {
	b.standIn(t, s.Name)
	return nil
}

func (b ignoringBlock) tilde(t *tracer, s *lang.Tilde) error {
	if name := creates(t, s); name != nil && t.place == lang.InPrior {
		b.standIn(t, name)
	}
	return nil
}

func (b ignoringBlock) standIn(t *tracer, name *lang.Name) {
	if h := b.holdings[name.Name]; h != nil {
		h.define(t, b.Fixed[name.Name])
		return
	}
	p := model.Find(b.Model.Parameters, name.Name)
	if x, fixed := b.Fixed[p.Name]; fixed {
		defineParameter(t, p, x)
	} else {
		defineParameter(t, p, p.Value).typed = p
	}
}

// isPotential reports whether the first trace has taken any run of a statement for one.
func (tr *Trace) isPotential(s lang.Stmt) bool {
	return slices.ContainsFunc(tr.Model.Sites, func(site *model.Site) bool {
		return site.At == s.Where() && site.Kind == model.Potential
	})
}

// HasProposal reports whether there is a proposal block to trace.
func (tr *Trace) HasProposal() bool { return tr.program.file.Proposal != nil }

// HasPredict reports whether there is a predict block.
func (tr *Trace) HasPredict() bool { return tr.program.file.Predict != nil }
