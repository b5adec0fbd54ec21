package model

import (
	"context"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// Script prepares text that goes on where the predict block ends, and yields the value of its last statement.
func (p *Problem) Script(ctx context.Context, columns []string, name, text string) (result *Predictions, err error) {
	defer limited(nil, &err)
	script, err := lang.ParseScript(name, text)
	if err != nil {
		return nil, err
	}
	file := *p.file
	file.Funcs, file.Predict = slices.Concat(file.Funcs, script.Funcs), &lang.Block{Body: slices.Concat(bodyOf(file.Predict), script.Body)}
	if err := lang.Check(&file, file.Library); err != nil {
		return nil, err
	}
	r, err := p.newReading(columns)
	if err != nil {
		return nil, err
	}
	t := fileTracer(ctx, &file, p.data)
	t.block, t.imputations, t.scope = drawingBlock{}, p.imputations, &scope{parent: r.view(p.last, p.data, p.uniforms), sealed: true}
	var last saved
	for _, s := range script.Body {
		if last.value, err = t.show(s); err != nil {
			return nil, err
		}
		last.name = titleOf(s)
	}
	if !last.Array.Valid() {
		return nil, lang.Errorf(nil, "the last statement must have a number or an array as its value")
	}
	if err := t.checkNeeds("only values that the model has imputed can be read"); err != nil {
		return nil, err
	}
	q, err := r.compile(ad.Settle(last.Array.Flat())[0], slices.Concat(p.uniforms, t.uniforms))
	return &Predictions{Quantities: q, Names: last.elementNames()}, err
}

// titleOf returns the name that a statement gives a value to, or else its text.
func titleOf(s lang.Stmt) string {
	switch s := s.(type) {
	case *lang.Assign:
		return s.Name.Name
	case *lang.Declare:
		return s.Name.Name
	case *lang.Tilde:
		if name, _ := assignedBy(s); name != nil {
			return name.Name
		}
	}
	return s.Where().Text()
}
