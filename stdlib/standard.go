package stdlib

import "github.com/mcl-lang/mcl/ad"

// Whiten returns the u for which Scale u is the given offset.
func (s *Standard) Whiten(offset ad.Value) ad.Value {
	if !s.Triangular {
		return offset.Div(s.Scale)
	}
	n := s.Scale.Shape()[0]
	columns := offset.Reshape(offset.Size()/n, n).Transpose()
	return s.Scale.SolveLower(columns).Transpose().Reshape(offset.Shape()...)
}

// colour undoes Whiten, for a triangular scale.
func (s *Standard) colour(u ad.Value) ad.Value {
	n := s.Scale.Shape()[0]
	return s.Scale.MatMul(u.Reshape(u.Size()/n, n).Transpose()).Transpose().Reshape(u.Shape()...)
}
