package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/lang"
)

// mostInline is the length of the longest array that is written out in a model's text.
const mostInline = 10_000

// source returns a draft as a model file that needs nothing of the calculator, but for the long arrays that it returns
// apart.
func (s *Session) source(ctx context.Context, d draft) (text string, apart mcl.Data, err error) {
	_, reads := d.modelNeeds()
	values, err := s.constants(ctx, reads, d.homes())
	if err != nil {
		return "", nil, err
	}
	var head strings.Builder
	head.WriteString(join(d.declaredColumns()))
	apart = mcl.Data{}
	for _, c := range values {
		switch {
		case len(c.Values) <= mostInline || len(c.Shape) > 2:
			head.WriteString(s.assignment(c))
			continue
		case len(c.Shape) == 2:
			apart[c.name] = c.Dense()
		default:
			apart[c.name] = c.Values
		}
		fmt.Fprintf(&head, "%s: %s\n", c.name, typeOf(c.Array))
	}
	text, err = lang.Format("model", d.text(head.String()))
	return text, apart, err
}

// job compiles a draft.
func (s *Session) job(ctx context.Context, d draft) (*Job, error) {
	source, apart, err := s.source(ctx, d)
	if err != nil {
		return nil, err
	}
	model, err := mcl.Compile("model", source)
	return &Job{Model: model, Source: source, Files: d.files, Data: apart}, err
}

func (s *Session) bind(ctx context.Context, d draft) (*mcl.Problem, error) {
	job, err := s.job(ctx, d)
	if err != nil {
		return nil, err
	}
	return s.host.Bind(ctx, job)
}

// check refuses an edit that leaves a fault in or above the edited block.
// A fault below it only gets a note, or no model could be replaced block by block.
func (s *Session) check(ctx context.Context, next draft, edited block) error {
	_, whole := s.job(ctx, next)
	if whole == nil {
		return nil
	}
	if _, err := s.job(ctx, next.upTo(edited)); err != nil {
		return err
	}
	s.noteFault(whole)
	return nil
}

func (s *Session) noteFault(err error) {
	s.host.Note("the model needs a further change:\n" + err.Error())
}

// adopt makes next the model, with any draws that still hold for it, in a way that undo can take back.
func (s *Session) adopt(next draft, kept *result) {
	earlier := s.state
	if kept != nil {
		s.result = nil
	}
	s.outdate()
	s.state, s.earlier = state{next, kept}, &earlier
	for _, p := range slices.Concat(next.blocks[dataBlock], next.allColumns()) {
		for _, name := range p.defines {
			if s.calculator.Has(name) {
				s.calculator.Forget(name)
				s.host.Note(name + " now means the model's data, and no longer the calculator's variable")
			}
		}
	}
}

// outdate forgets what was computed from the model.
func (s *Session) outdate() {
	if s.result.sampled() != nil {
		s.host.Note("the model has changed, so its draws are dropped")
	} else if s.result != nil {
		s.host.Note("the model has changed, so its fit is dropped")
	}
	s.result, s.earlier, s.seen = nil, nil, nil
	s.calculator.See(nil)
}

// add puts a statement in a block.
func (s *Session) add(ctx context.Context, stmt lang.Stmt, comment string, b block) error {
	next, replaced := s.draft, false
	p := next.take(stmt, b, "")
	p.beside = comment
	if b == dataBlock {
		p = s.withDefault(ctx, p)
	}
	next.blocks[b], replaced = put(next.blocks[b], p)
	if err := s.check(ctx, next, b); err != nil {
		return err
	}
	// The draws stay good if the statement only adds a name, or says how to sample.
	kept := s.result
	if kept != nil && !replaced && s.isDerived(p, b) {
		p.name = p.defines[0]
		kept = kept.with(p)
	} else if b != inferBlock {
		kept = nil
	}
	if b == inferBlock {
		s.settings = nil
	}
	s.adopt(next, kept)
	s.noteOtherSize(stmt)
	verb := "added to"
	if replaced {
		verb = "replaced in"
	}
	s.host.Note(fmt.Sprintf("%s the %s block", verb, b))
	return nil
}

// withDefault gives a declaration of data the calculator's value of that name, if no file could hold one.
func (s *Session) withDefault(ctx context.Context, p piece) piece {
	if p.bare && s.files == nil {
		if values, err := s.constants(ctx, []string{p.name}, nil); err == nil && values != nil {
			p.code += " = " + s.literal(values[0].Array)
		}
	}
	return p
}

// isDerived reports whether a piece only gives a new name a value that follows from the draws.
func (s *Session) isDerived(p piece, b block) bool {
	if len(p.defines) != 1 || b > predictBlock || deepestOf(s.homes(), p.defines) != noBlock ||
		s.calculator.Has(p.defines[0]) {
		return false
	}
	computed := p.name != "" && p.typed == ""
	return computed || b == predictBlock && p.subject == p.defines[0] && !p.branches
}

// enterBlocks replaces whole blocks.
func (s *Session) enterBlocks(ctx context.Context, text string) error {
	file, err := lang.Parse(inputName, text)
	if err != nil {
		return err
	}
	entered, given := readDraft(file, "")
	next := s.draft
	for i, p := range entered.blocks[dataBlock] {
		if entered.files == nil {
			entered.blocks[dataBlock][i] = s.withDefault(ctx, p)
		}
	}
	for _, b := range given {
		next.blocks[b], next.heads[b] = entered.blocks[b], entered.heads[b]
	}
	for _, f := range entered.funcs {
		next.funcs, _ = put(next.funcs, f)
	}
	if entered.files != nil {
		next.files, next.columns = entered.files, nil
	}
	if entered.decimal != "" {
		next.decimal = entered.decimal
	}
	if err := s.check(ctx, next, given[len(given)-1]); err != nil {
		return err
	}
	var kept *result
	if slices.Contains(given, inferBlock) {
		s.settings = nil
		if len(given) == 1 && len(entered.funcs) == 0 {
			kept = s.result
		}
	}
	for _, b := range given {
		if s.blocks[b] != nil {
			s.host.Note(fmt.Sprintf("replaced the %s block", b))
		}
	}
	s.adopt(next, kept)
	return nil
}

// drop removes variables and functions, or empties blocks.
func (s *Session) drop(ctx context.Context, names []string) error {
	about := func(p piece) bool {
		return slices.Contains(names, p.name) || slices.Contains(names, p.subject) || overlap(names, p.assigns)
	}
	known := slices.Concat(s.names(), blockNames(), s.storedNames())
	next := s.draft
	next.funcs = slices.DeleteFunc(slices.Clone(next.funcs), func(f piece) bool {
		return slices.Contains(names, f.name)
	})
	for b, pieces := range next.blocks {
		for _, p := range pieces {
			known = append(known, p.name)
		}
		next.blocks[b] = slices.DeleteFunc(slices.Clone(pieces), about)
		if slices.Contains(names, block(b).String()) {
			next.blocks[b] = nil
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !slices.Contains(known, name) }); i >= 0 {
		return fmt.Errorf("nothing is called %s", names[i])
	}
	before, _, _ := s.source(ctx, s.draft)
	for _, name := range names {
		s.calculator.Forget(name)
		s.unstore(name)
	}
	if after, _, _ := s.source(ctx, next); after == before {
		s.draft, s.earlier = next, nil
		return nil
	}
	s.adopt(next, nil)
	if _, err := s.job(ctx, next); err != nil {
		s.noteFault(err)
	}
	return nil
}

func (s *Session) undo(context.Context) error {
	if s.earlier == nil {
		return errors.New("there is no change of the model to take back")
	}
	earlier := *s.earlier
	s.adopt(earlier.draft, earlier.result)
	return nil
}
