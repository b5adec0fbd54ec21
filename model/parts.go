package model

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/mcl-lang/mcl/data"
	"github.com/mcl-lang/mcl/lang"
)

// Split divides the rows of the sources by the labels in a column. The model can be bound to each group's sources.
func (m *Model) Split(ctx context.Context, sources []data.Source, column string) ([]data.Group, error) {
	var sizes []string
	for _, s := range bodyOf(m.File.Data) {
		if s, ok := s.(*lang.Declare); ok && len(s.Type.Sizes) > 0 {
			if rows, ok := s.Type.Sizes[0].(*lang.Name); ok {
				sizes = append(sizes, rows.Name)
			}
		}
	}
	return data.Split(ctx, sources, wantsOf(bodyOf(m.File.Data)), sizes, column)
}

// SavedNames returns the names of the elements that are kept with each draw.
func (p *Problem) SavedNames() (names []string) {
	for _, s := range p.saved {
		names = append(names, s.elementNames()...)
	}
	return names
}

// Identify writes the model's text and the values of its data to a hash, which cannot fail.
func (p *Problem) Identify(hash io.Writer) {
	_, _ = io.WriteString(hash, p.file.Source.Text)
	for _, v := range p.data.variables {
		if v.value.Array.Valid() {
			x := v.whole().Array
			_, _ = fmt.Fprint(hash, v.name, x.Shape())
			_ = binary.Write(hash, binary.LittleEndian, x.Floats())
		}
	}
}
