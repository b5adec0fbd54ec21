package model

import (
	"context"

	"github.com/mcl-lang/mcl/lang"
)

// A Setting is one line of the infer block.
type Setting struct {
	At   lang.Span
	Name string
	// Word is set for a bare name or quoted text, and Number otherwise.
	Word   string
	Number float64
}

// Settings returns the lines of the infer block.
func (m *Model) Settings() (settings []Setting, err error) {
	t := newTracer(context.Background(), nil, predefined())
	t.block = &dataBlock{}
	for _, s := range bodyOf(m.File.Infer) {
		s, ok := s.(*lang.Assign)
		if !ok {
			continue // the checker has refused it
		}
		setting := Setting{At: s.Span, Name: s.Name.Name}
		switch e := s.Value.(type) {
		case *lang.Name:
			setting.Word = e.Name
		case *lang.String:
			setting.Word = e.Value
		default:
			v, err := t.show(&lang.Show{Span: e.Where(), Value: e})
			if err != nil {
				return nil, err
			}
			if !v.Array.Valid() || v.Array.Rank() > 0 {
				return nil, lang.Errorf(e, "a setting must be a number or a word, but this is %s", v.describe())
			}
			setting.Number = v.Array.Floats()[0]
		}
		settings = append(settings, setting)
	}
	return settings, nil
}
