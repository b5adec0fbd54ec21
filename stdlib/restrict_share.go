package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// A logShare returns, for outcomes of the given shape, the log of the part of a distribution that a form keeps,
// up to a constant. It is spread evenly over the terms of the log density.
type logShare func(shape []int) ad.Value

// logShareOfForm returns nil if the share has no closed form. Left out, it would reweigh what it depends on.
func (d *Dist) logShareOfForm(declared Constraint) logShare {
	switch {
	case declared.Form.IsOrdered() && len(d.Shape) == 0:
		return d.logShareInOrder(declared)
	case declared.Form == SumToZero && d.Standard != nil && !d.Standard.Log:
		return d.Standard.logShareAtZeroSum()
	}
	return nil
}

// logShareInOrder is for elements that have one distribution. Each order is as likely as any other,
// so only a lower bound takes a share that varies.
func (d *Dist) logShareInOrder(declared Constraint) logShare {
	switch {
	case declared.covers(d.Support):
		return func([]int) ad.Value { return num(0) }
	case d.logCCDF == nil:
		return nil
	}
	return func([]int) ad.Value { return d.logCCDF(declared.Lo) }
}

// logShareAtZeroSum is the log density that the sum has at 0, by the area of the plane on which it is 0.
func (s *Standard) logShareAtZeroSum() logShare {
	if s.Normal {
		return s.logShareOfNormal
	}
	// Any family that only a common scale stretches keeps a share in inverse proportion to that.
	if s.Triangular || s.Scale.Rank() > 0 || !isZero(s.Loc) || !s.FixedShape {
		return nil
	}
	return func(shape []int) ad.Value { return s.Scale.Log().Scale(-1 / float64(shape[len(shape)-1])) }
}

func (s *Standard) logShareOfNormal(shape []int) ad.Value {
	k := shape[len(shape)-1]
	var sd ad.Value // of the sum, over √k
	switch {
	case s.Triangular:
		sd = s.Scale.Transpose().SumLast().Square().Sum().Scale(1 / float64(k)).Sqrt()
	case s.Scale.Rank() == 0:
		sd = s.Scale
	default:
		sd = meanLast(s.Scale.Square()).Sqrt()
	}
	total := sd.Log().Neg().Shift(-logRootTwoPi)
	if !isZero(s.Loc) {
		mean := s.Loc.Broadcast(shape...).SumLast().Scale(1 / math.Sqrt(float64(k)))
		total = total.Sub(mean.Div(sd).Square().Scale(0.5))
	}
	if s.Triangular {
		return total
	}
	return spreadLast(total.Scale(1/float64(k)), k)
}
