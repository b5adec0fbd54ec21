package plot

import (
	"slices"

	"gonum.org/v1/plot/vg"
)

// clip returns the parts of a piece that lie in r. Areas are squeezed into it, which is right for
// bars and bands, and a point that is not finite breaks a line.
func clip(points []vg.Point, r vg.Rectangle, f form) [][]vg.Point {
	switch f {
	case area:
		points = slices.DeleteFunc(points, unplaced)
		for i, p := range points {
			points[i] = squeeze(p, r)
		}
		return [][]vg.Point{points}
	case dots, crosses:
		outside := func(p vg.Point) bool {
			off := p.Sub(squeeze(p, r))
			return !(off.Dot(off) < 0.01)
		}
		return [][]vg.Point{slices.DeleteFunc(points, outside)}
	}
	return clipLine(points, r)
}

func clipLine(points []vg.Point, r vg.Rectangle) (pieces [][]vg.Point) {
	joined := false
	for i := 1; i < len(points); i++ {
		from, step := points[i-1], points[i].Sub(points[i-1])
		enter, leave := within(r, from, step)
		if unplaced(from) || unplaced(step) || enter > leave {
			joined = false
			continue
		}
		if !joined {
			pieces = append(pieces, []vg.Point{squeeze(from.Add(step.Scale(enter)), r)})
		}
		last := len(pieces) - 1
		pieces[last], joined = append(pieces[last], squeeze(from.Add(step.Scale(leave)), r)), leave == 1
	}
	return pieces
}

// within returns the range of t, between 0 and 1, for which from + t step lies in r (Liang and Barsky 1984).
func within(r vg.Rectangle, from, step vg.Point) (enter, leave vg.Length) {
	const slack = 1e-6
	enter, leave = 0, 1
	for _, side := range []struct{ speed, distance vg.Length }{
		{-step.X, from.X - r.Min.X}, {step.X, r.Max.X - from.X}, {-step.Y, from.Y - r.Min.Y}, {step.Y, r.Max.Y - from.Y},
	} {
		switch t := (side.distance + slack) / side.speed; {
		case side.speed < 0:
			enter = max(enter, t)
		case side.speed > 0:
			leave = min(leave, t)
		case side.distance < -slack:
			leave = -1
		}
	}
	return enter, leave
}

func squeeze(p vg.Point, r vg.Rectangle) vg.Point {
	return vg.Point{X: clamp(p.X, r.Min.X, r.Max.X), Y: clamp(p.Y, r.Min.Y, r.Max.Y)}
}

func unplaced(p vg.Point) bool { return !xy{float64(p.X), float64(p.Y)}.finite() }
