package trace

import (
	"context"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// Limits on a model's work when it is bound, far above what loops that become vectors need.
const (
	maxStatements  = 2_000_000
	maxExpressions = 4_000_000
	maxCallDepth   = 200
)

// A tracer walks the tree once and builds graphs. Whatever depends on data alone
// is computed on the way, which is all that the data block and the REPL need.
type tracer struct {
	ctx     context.Context
	funcs   map[string]*lang.Func
	library stdlib.Names
	outline *outline // nil for a script

	data  *scope // what functions can see
	scope *scope
	block block
	place lang.Place

	region *region
	log    accessLog
	loops  []*openLoop
	// raggedLoop is the number, from 1, of the open loop whose variable is ragged, or else 0.
	raggedLoop int

	// mask is 1 where the open conditions on parameters all hold.
	mask  ad.Value
	masks int
	// repeating is set in the else branch of such a condition, whose ~ statements repeat those of the first.
	repeating bool

	// gaps is set where missing values pass through as NaN, and collects the values that held them.
	gaps *[]value
	// asksGaps is set where only those gaps are looked at.
	asksGaps    bool
	imputations imputations
	// statistics is nil unless the trace is for new rows.
	statistics *statistics
	weighting  *weighting
	pooling    pooling
	// held has the settings of parameters, and holdings what the prior block has made of them.
	held     model.Point
	holdings map[string]*holding

	// unrolled counts the iterations of the loops, by their variables, that could not be traced at once.
	unrolled                       map[*lang.Name]int
	unrollAll                      bool
	statements, expressions, depth int
	effects
}

// A block gives meaning to the statements that differ between the blocks of a model, and between traces.
type block interface {
	declare(t *tracer, s *lang.Declare) error
	tilde(t *tracer, s *lang.Tilde) error
	target(t *tracer, s *lang.Target) error
	// noise returns the source of random numbers, or nil if the block may not draw.
	noise(t *tracer) stdlib.Noise
}

// effects is what tracing has found so far. Each list only grows, so that an attempt can be undone.
type effects struct {
	parameters     []*model.Var
	asDeclared     []*model.Var // the parameters, with what is held of them in place
	sites          []*site
	uniforms       []ad.Value // inputs that stand for random numbers
	needs          []need
	completions    []*completion
	steps          []ad.Value // what step functions have made of parameters, outside predict
	phases         []ad.Value // the arguments of periodic functions, likewise
	carriedIndices []carriedIndex
	designs        []*design
}

func newTracer(ctx context.Context, funcs []*lang.Func, data *scope) *tracer {
	t := &tracer{
		ctx: ctx, funcs: map[string]*lang.Func{}, data: data, scope: data, region: &region{},
		unrolled: map[*lang.Name]int{},
	}
	for _, f := range funcs {
		t.funcs[f.Name.Name] = f
	}
	return t
}

// tracer returns one that knows the program's functions, and has seen the given data.
func (p *Program) tracer(ctx context.Context, data *scope) *tracer {
	t := newTracer(ctx, p.file.Funcs, data)
	t.library, t.outline, t.unrollAll = p.library, p.outline, p.unrollAll
	return t
}

// predefined returns the scope around all others.
func predefined() *scope {
	s, top := &scope{}, &region{}
	s.add(&variable{name: "pi", value: array(ad.Scalar(math.Pi)), region: top})
	s.add(&variable{name: "inf", value: array(ad.Scalar(math.Inf(1))), region: top})
	return s
}

func (t *tracer) define(name string, v value) *variable {
	v.origin = nil
	v = t.weighting.named(name, v)
	defined := &variable{name: name, value: v, region: t.region, masks: t.masks, loops: len(t.loops)}
	t.scope.add(defined)
	return defined
}

// within runs f in the given scope.
func (t *tracer) within(s *scope, f func() error) error {
	outer := t.scope
	t.scope = s
	defer func() { t.scope = outer }()
	return f()
}

// runBlock traces a block in a scope of its own, and stays in that. It returns the sites that the block has added.
func (t *tracer) runBlock(b block, place lang.Place, body []lang.Stmt) ([]*site, error) {
	t.block, t.place, t.gaps, t.scope = b, place, nil, &scope{parent: t.scope, sealed: true}
	first := len(t.sites)
	if _, err := t.run(body); err != nil {
		return nil, err
	}
	return settleSites(t.sites[first:]), nil
}

// run traces statements, and returns the value of a return statement if it meets one.
func (t *tracer) run(body []lang.Stmt) (*value, error) {
	for i, s := range body {
		if branch, ok := s.(*lang.If); ok && returns(s) {
			// What follows belongs to whichever branch does not return.
			longer, rest := *branch, body[i+1:]
			longer.Then, longer.Else = slices.Concat(branch.Then, rest), slices.Concat(branch.Else, rest)
			return t.statement(&longer)
		}
		if result, err := t.statement(s); result != nil || err != nil {
			return result, err
		}
	}
	return nil, nil
}

func returns(s lang.Node) (found bool) {
	lang.Walk(s, func(n lang.Node) bool {
		_, is := n.(*lang.Return)
		found = found || is
		_, isStatement := n.(lang.Stmt)
		return isStatement
	})
	return found
}

// tick counts a unit of work, and stops a model that asks for too much.
func (t *tracer) tick(at lang.Node) error {
	t.statements++
	if t.statements > maxStatements || t.expressions > maxExpressions {
		return lang.Errorf(at,
			"the model is too large: it unrolls to more than the limit of %d statements or %d expressions",
			maxStatements, maxExpressions).
			WithHelp(fastLoops)
	}
	return t.ctx.Err()
}

func (t *tracer) statement(s lang.Stmt) (result *value, err error) {
	defer model.Limited(s, &err)
	if err := t.tick(s); err != nil {
		return nil, err
	}
	if t.statistics != nil {
		defer t.statistics.enterStatement(s)()
	}
	switch s := s.(type) {
	case *lang.Declare:
		return nil, t.block.declare(t, s)
	case *lang.Tilde:
		return nil, t.block.tilde(t, s)
	case *lang.Target:
		return nil, t.block.target(t, s)
	case *lang.Assign:
		return nil, t.assignment(s)
	case *lang.For:
		return t.forLoop(s)
	case *lang.While:
		return t.whileLoop(s)
	case *lang.If:
		result, err = t.branch(s)
		if err == nil && result != nil && (result.ragged != nil || result.Array.IsElement()) {
			return nil, errUnroll
		}
		return result, err
	case *lang.Return:
		v, err := t.evalRagged(s.Value)
		v.lineage = t.statistics.underControl(v.lineage)
		return &v, err
	}
	return nil, lang.Errorf(s, "this statement cannot stand here")
}

// notePhase records that a result repeats with each period of x.
func (t *tracer) notePhase(x, period ad.Value) {
	if x.Valid() && (!x.IsConst() || !period.IsConst()) && t.block.noise(t) == nil {
		t.phases = append(t.phases, x.Div(period).Flat())
	}
}

// noteStep records that x is the result of a comparison or of rounding.
func (t *tracer) noteStep(x ad.Value) {
	if x.Valid() && !x.IsConst() && t.block.noise(t) == nil {
		t.steps = append(t.steps, x.Flat())
	}
}
