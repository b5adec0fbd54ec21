// Package model turns a checked syntax tree and its data into graphs: the log
// density of the prior and of each observation, and the values to save.
//
// The tree is traced once, with every parameter as an input on the scale that
// the model is written in. Sampling, starting points and the density at a given
// point all come from that one trace, by substituting for those inputs.
package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Model is a checked model file. It is immutable.
type Model struct {
	File *lang.File

	unrollAll bool
}

// Compile parses and checks a model, which may call the extra entries beside those of the library.
func Compile(name, text string, extra ...*stdlib.Entry) (*Model, error) {
	file, err := lang.Parse(name, text)
	if err != nil {
		return nil, err
	}
	file.Library = stdlib.Names{Extra: extra}
	if err := lang.Check(file, file.Library); err != nil {
		return nil, err
	}
	return &Model{File: file}, nil
}

func bodyOf(b *lang.Block) []lang.Stmt {
	if b == nil {
		return nil
	}
	return b.Body
}

// DataFiles returns the files that the model names as its default data.
func (m *Model) DataFiles() (files []string) {
	names := slices.Clone(m.File.DataFiles)
	for _, s := range bodyOf(m.File.Data) {
		if s, ok := s.(*lang.Declare); ok && s.In != nil {
			names = append(names, s.In)
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(files, func(file string) bool { return file == name.Value || baseName(file) == name.Value }) {
			files = append(files, name.Value)
		}
	}
	return files
}

// A Problem is a model bound to data. It is immutable, and safe for concurrent use.
type Problem struct {
	// Notes tells the user what was done with the data: rows dropped, values missing.
	Notes []string

	file *lang.File
	data *scope
	// supplied lists the names in data whose values came from outside the model.
	supplied []string
	effects
	saved []saved

	// What a later trace starts from: the scopes of the prior and of the last block, and what the data was given and yielded.
	prior, last    *scope
	imputations    []*imputation
	set            map[string]ad.Value
	dataStatistics []statistic
	// training is set if the data is new rows.
	training *records

	space func() (*Space, error)
}

// A saved is a top-level name whose value is kept with each draw.
type saved struct {
	name  string
	names []string // of the elements, where they do not follow from the shape
	value
	parameter *parameter
}

// Bind reads the data and traces the model. The expressions in set replace data by name.
func (m *Model) Bind(ctx context.Context, sources []data.Source, set map[string]string) (*Problem, error) {
	body := bodyOf(m.File.Data)
	block := &dataBlock{subscripts: quotedSubscripts(m.File)}
	var err error
	if block.set, err = evalSettings(ctx, set, body); err != nil {
		return nil, err
	}
	if block.tables, err = readTables(ctx, sources, m.File); err != nil {
		return nil, err
	}
	p := &Problem{file: m.File, data: &scope{parent: predefined(), sealed: true}}
	if err := block.checkRows(m.File); err != nil {
		return nil, err
	}
	t := m.tracer(ctx, p.data)
	if err := block.run(t, body); err != nil {
		return nil, err
	}
	p.set, p.dataStatistics = block.set, t.statistics
	p.supplied = block.supplied(p.data)
	imputations, err := p.trace(m.tracer(ctx, p.data), nil)
	if err == nil && imputations != nil {
		_, err = p.trace(m.tracer(ctx, p.data), imputations)
	}
	if err != nil {
		return nil, err
	}
	p.Notes = slices.Concat(block.notes, p.gapNotes(), p.priorOnlyNotes(), p.normalisingNotes())
	p.space = sync.OnceValues(func() (*Space, error) { return p.newSpace(true) })
	return p, nil
}

func (m *Model) tracer(ctx context.Context, data *scope) *tracer {
	t := fileTracer(ctx, m.File, data)
	t.unrollAll = m.unrollAll
	return t
}

// evalSettings evaluates the replacements for names of the data block.
func evalSettings(ctx context.Context, set map[string]string, body []lang.Stmt) (map[string]ad.Value, error) {
	var names []string
	for _, s := range body {
		switch s := s.(type) {
		case *lang.Declare:
			names = append(append(names, s.Name.Name), sizeNames(s.Type)...)
		case *lang.Assign:
			names = append(names, s.Name.Name)
		}
	}
	values := map[string]ad.Value{}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if !slices.Contains(names, name) {
			return nil, suggest(lang.Errorf(nil, "cannot set %s: the model's data block has no such name", name), name, names)
		}
		result, err := Eval(ctx, "--set "+name, set[name], nil)
		if err != nil {
			return nil, err
		}
		if result == nil {
			return nil, fmt.Errorf("cannot set %s: %q has no value", name, set[name])
		}
		values[name] = ad.Const(result.Values, result.Shape...)
	}
	return values, nil
}

// trace walks the blocks after the data. It returns the missing values that turn out to need parameters.
func (p *Problem) trace(t *tracer, imputations []*imputation) ([]*imputation, error) {
	run := func(b block, body *lang.Block) (*scope, error) {
		t.block, t.claims, t.scope = b, nil, &scope{parent: t.scope, sealed: true}
		_, err := t.run(bodyOf(body))
		return t.scope, err
	}
	prior, err := run(priorBlock{}, p.file.Prior)
	if err == nil {
		err = checkPriors(prior, t.claims)
	}
	if err != nil {
		return nil, err
	}
	p.saved = savedIn(prior)
	for _, m := range imputations {
		t.addImputed(m)
		imputed := t.parameters[len(t.parameters)-1]
		p.saved = append(p.saved, saved{name: imputed.name, names: imputed.names, value: array(imputed.value), parameter: imputed})
	}
	if _, err := run(likelihoodBlock{}, p.file.Likelihood); err != nil {
		return nil, err
	}
	claims := t.claims
	observed, err := coverage(claims)
	if err != nil {
		return nil, err
	}
	predict, err := run(drawingBlock{}, p.file.Predict)
	if err != nil {
		return nil, err
	}
	if err := checkSavedOrder(prior, predict); err != nil {
		return nil, err
	}
	p.saved = append(p.saved, savedIn(predict)...)
	for i, value := range ad.Settle(termValues(t.terms)...) {
		t.terms[i].value = value
	}
	p.effects, p.prior, p.last, p.imputations = t.effects, prior, predict, imputations
	if err := cmp.Or(p.checkSavedNames(), p.checkSavedSize(), p.checkDistributionsRead()); err != nil {
		return nil, err
	}
	return planImputations(t.needs, claims, observed)
}

func termValues(terms []*term) []ad.Value {
	values := make([]ad.Value, len(terms))
	for i, term := range terms {
		values[i] = term.value
	}
	return values
}

func savedIn(block *scope) (list []saved) {
	for _, v := range block.variables {
		if v.value.Array.Valid() && !strings.HasPrefix(v.name, "_") {
			list = append(list, saved{name: v.name, value: v.whole(), parameter: v.parameter})
		}
	}
	return list
}

func (s saved) elementNames() []string {
	if s.names != nil {
		return s.names
	}
	names := make([]string, s.Array.Size())
	for i := range names {
		names[i] = elementName(s.name, s.Array.Shape(), s.axes, i)
	}
	return names
}

// A Size is a named size with its length.
type Size struct {
	Name   string
	Length int
}

// Sizes returns the sizes that the data has fixed.
func (p *Problem) Sizes() (sizes []Size) {
	for _, v := range p.data.variables {
		if v.size != nil && v.size.source != "" {
			sizes = append(sizes, Size{v.name, v.size.length})
		}
	}
	return sizes
}
