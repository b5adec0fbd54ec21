package plot

import (
	"slices"
)

// A field is a height at each point of a grid.
type field struct {
	x, y    []float64 // rising
	heights []float64 // with x changing fastest
}

func distinct(values []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// newField arranges points, in any order, as a grid. It reports false if they do not fill one.
func newField(x, y, height []float64) (f field, ok bool) {
	f.x, f.y = distinct(x), distinct(y)
	if len(f.x) < 2 || len(f.y) < 2 || len(f.x)*len(f.y) != len(height) {
		return f, false
	}
	f.heights = make([]float64, len(height))
	filled := make([]bool, len(height))
	for k, h := range height {
		i, _ := slices.BinarySearch(f.x, x[k])
		j, _ := slices.BinarySearch(f.y, y[k])
		f.heights[j*len(f.x)+i] = h
		filled[j*len(f.x)+i] = true
	}
	return f, !slices.Contains(filled, false)
}

// above returns polygons that cover where the field is at least the level, and the segments of their
// border with the rest. It is marching squares: the field is linear along each edge of a cell.
// A cell with a corner that is not finite is left out.
func (f field) above(level float64) (polygons, border [][]xy) {
	for j := range len(f.y) - 1 {
		inRun := false // whole cells side by side make one rectangle
		for i := range len(f.x) - 1 {
			corners := box(f.x[i], f.y[j], f.x[i+1], f.y[j+1])
			k := j*len(f.x) + i
			h := []float64{f.heights[k], f.heights[k+1], f.heights[k+1+len(f.x)], f.heights[k+len(f.x)]}
			least, greatest := slices.Min(h), slices.Max(h)
			switch {
			case !finite(least) || !finite(greatest) || greatest < level:
				inRun = false
			case least < level:
				polygon, cuts := cutCell(corners, h, level)
				polygons = append(polygons, polygon)
				border = append(border, cuts...)
				inRun = false
			case inRun:
				run := polygons[len(polygons)-1]
				run[1].x, run[2].x = f.x[i+1], f.x[i+1]
			default:
				polygons = append(polygons, corners)
				inRun = true
			}
		}
	}
	return polygons, border
}

// cutCell returns the part of a cell that is at least the level, and the sides of it that cross the cell.
func cutCell(corners []xy, heights []float64, level float64) (polygon []xy, cuts [][]xy) {
	var exits []int
	for a, from := range corners {
		b := (a + 1) % len(corners)
		if heights[a] >= level {
			polygon = append(polygon, from)
		}
		if (heights[a] >= level) != (heights[b] >= level) {
			if heights[a] >= level {
				exits = append(exits, len(polygon))
			}
			t := (level - heights[a]) / (heights[b] - heights[a])
			polygon = append(polygon, xy{from.x + t*(corners[b].x-from.x), from.y + t*(corners[b].y-from.y)})
		}
	}
	for _, at := range exits {
		cuts = append(cuts, []xy{polygon[at], polygon[(at+1)%len(polygon)]})
	}
	return polygon, cuts
}

// addFilledContours fills the panel with the field in the bands of a scale. gonum/plot draws only the lines.
func (p *panel) addFilledContours(f field, scale *colourScale, outline style) {
	var borders [][]xy
	for i, level := range scale.levels[:len(scale.levels)-1] {
		polygons, border := f.above(level.value)
		p.add(style{form: area, colour: scale.colour(i)}, polygons...)
		borders = append(borders, border...)
	}
	p.add(outline, borders...)
}
