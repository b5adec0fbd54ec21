package model

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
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
	ctx   context.Context
	funcs map[string]*lang.Func
	data  *scope // what functions can see
	scope *scope
	block block

	library stdlib.Names

	frame    *frame
	accesses []*access
	// mask is 1 where the open conditions on parameters all hold.
	mask  ad.Value
	masks int
	// repeating is set in the else branch of such a condition, whose ~ statements repeat those of the first.
	repeating bool

	// gaps is set where missing values pass through as NaN, and collects the values that held them.
	gaps        *[]value
	imputations []*imputation
	// training is set on new rows.
	training *records

	unrollAll                      bool // for tests, whose oracle is the unrolled model
	statements, expressions, depth int
	effects
}

// A block gives meaning to the statements that differ between the blocks of a model.
type block interface {
	declare(t *tracer, s *lang.Declare) error
	tilde(t *tracer, s *lang.Tilde) error
	// noise returns the source of random numbers, or nil if the block may not draw.
	noise(t *tracer) stdlib.Noise
}

// effects is what tracing has found so far. Each list only grows, so that an attempt can be undone.
type effects struct {
	parameters []*parameter
	terms      []*term
	claims     []claim
	uniforms   []ad.Value // inputs that stand for random numbers
	needs      []need
	steps      []ad.Value // what step functions have made of parameters, outside predict
	statistics []statistic
	sightings  []sighting
}

func newTracer(ctx context.Context, funcs []*lang.Func, data *scope) *tracer {
	t := &tracer{ctx: ctx, funcs: map[string]*lang.Func{}, data: data, scope: data, frame: &frame{}}
	for _, f := range funcs {
		t.funcs[f.Name.Name] = f
	}
	return t
}

// predefined returns the scope around all others.
func predefined() *scope {
	s, top := &scope{}, &frame{}
	s.add(&variable{name: "pi", value: array(ad.Scalar(math.Pi)), frame: top})
	s.add(&variable{name: "inf", value: array(ad.Scalar(math.Inf(1))), frame: top})
	return s
}

func (t *tracer) define(name string, v value) *variable {
	v.origin = nil
	variable := &variable{name: name, value: v, frame: t.frame, masks: t.masks}
	t.scope.add(variable)
	return variable
}

// within runs f in the given scope.
func (t *tracer) within(s *scope, f func() error) error {
	outer := t.scope
	t.scope = s
	defer func() { t.scope = outer }()
	return f()
}

// run traces statements, and returns the value of a return statement if it meets one.
func (t *tracer) run(body []lang.Stmt) (*value, error) {
	for i, s := range body {
		if branch, ok := s.(*lang.If); ok && returns(s) {
			// What follows belongs to whichever branch does not return.
			rest := body[i+1:]
			s = &lang.If{Span: branch.Span, Cond: branch.Cond, Then: slices.Concat(branch.Then, rest), Else: slices.Concat(branch.Else, rest)}
			return t.statement(s)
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
	if t.statements++; t.statements > maxStatements || t.expressions > maxExpressions {
		return lang.Errorf(at, "the model is too large: it unrolls to more than the limit of %d statements or %d expressions", maxStatements, maxExpressions).
			WithHelp("a long loop is fast if its arrays keep their shapes and it looks back a fixed number of steps")
	}
	return t.ctx.Err()
}

// limited turns the panic of an array past the size limit into an error at a node. It must be deferred.
func limited(at lang.Node, err *error) {
	if r := recover(); r != nil {
		if cause, ok := r.(error); !ok || !errors.Is(cause, ad.ErrTooLarge) {
			panic(r)
		}
		*err = lang.Errorf(at, "an array here is too large: the limit is %d numbers", ad.MaxSize)
	}
}

func (t *tracer) statement(s lang.Stmt) (result *value, err error) {
	defer limited(s, &err)
	if err := t.tick(s); err != nil {
		return nil, err
	}
	switch s := s.(type) {
	case *lang.Declare:
		return nil, t.block.declare(t, s)
	case *lang.Tilde:
		return nil, t.block.tilde(t, s)
	case *lang.Assign:
		return nil, t.assignment(s)
	case *lang.Target:
		x, err := t.array(s.Value)
		if err == nil {
			t.addTerm(&term{at: s, value: x.Array, added: x})
			err = refuseRank(x)
		}
		return nil, err
	case *lang.For:
		return t.forLoop(s)
	case *lang.If:
		return t.branch(s)
	case *lang.Return:
		v, err := t.eval(s.Value)
		return &v, err
	}
	return nil, lang.Errorf(s, "this statement cannot stand here")
}

// A term is a part of the log density, not yet summed.
type term struct {
	at    lang.Node
	value ad.Value
	// left is what stands before the ~, and added what stands after target +=.
	left, added value
	// of is the parameter whose prior this is, if it is one's.
	of         *parameter
	standard   *stdlib.Standard
	dist       *stdlib.Dist // what stands after the ~
	likelihood bool
	masked     bool // it is under a condition on parameters
}

func (t *tracer) addTerm(term *term) {
	if t.masks > 0 {
		term.value, term.standard, term.masked = ad.Where(t.mask, term.value, ad.Scalar(0)), nil, true
	}
	_, term.likelihood = t.block.(likelihoodBlock)
	term.value = term.value.In(t.frame.loop)
	t.terms = append(t.terms, term)
}

// noteStep records that x is the result of a comparison or of rounding.
func (t *tracer) noteStep(x ad.Value) {
	if x.Valid() && !x.IsConst() && t.block.noise(t) == nil {
		t.steps = append(t.steps, x.Flat())
	}
}
