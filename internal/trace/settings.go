package trace

import (
	"context"

	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/lang"
)

// Settings returns the lines of the infer block.
func (p *Program) Settings() (lines []settings.Line, err error) {
	t := newTracer(context.Background(), nil, predefined())
	t.block = calculatingBlock{}
	for _, s := range p.file.Infer.Statements() {
		s, ok := s.(*lang.Assign)
		if !ok {
			continue // the checker has refused it
		}
		line := settings.Line{At: s.Span, Name: s.Name.Name}
		switch e := s.Value.(type) {
		case *lang.Name:
			line.Word = e.Name
		case *lang.String:
			line.Word = e.Value
		default:
			v, err := show(t, &lang.Show{Span: e.Where(), Value: e})
			if err != nil {
				return nil, err
			}
			if !v.Array.Valid() || v.Array.Rank() > 0 {
				return nil, lang.Errorf(e, "a setting must be a number or a word, but this is %s", v.describe())
			}
			line.Number = v.Array.Floats()[0]
		}
		lines = append(lines, line)
	}
	return lines, nil
}
