package plot

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A region is the smallest that holds some of the draws of two variables.
type region struct {
	mass mass
	fill style
}

// addRegions draws the regions of highest density, widest first. Each one's level is a quantile of the density at
// the draws (Hyndman 1996), so that it holds its share of them however much the density is smoothed.
func (p *panel) addRegions(points []xy, regions []region) {
	const fewest, most = 50, 50000
	var x, y []float64
	for _, at := range thin(points, most) {
		if at.finite() {
			x, y = append(x, at.x), append(y, at.y)
		}
	}
	if len(x) < fewest {
		return
	}
	// The grid is sheared to follow a ridge, which could otherwise be narrower than one of its cells.
	slope, centre := p.ridgeSlope(x, y), p.x.lo/2+p.x.hi/2
	for i := range y {
		y[i] -= slope * (x[i] - centre)
	}
	f, ok := smoothedField(x, y)
	if !ok {
		return
	}
	heights := make([]float64, len(x))
	for i := range heights {
		heights[i] = f.at(x[i], y[i])
	}
	atDraws := newSample(heights)
	for _, r := range regions {
		// Far outliers have a density of 0, whose region would be the whole grid.
		level := max(atDraws.quantile(1-float64(r.mass)), 1e-9)
		polygons, border := f.above(level)
		for _, part := range slices.Concat(polygons, border) {
			for i := range part {
				part[i].y += slope * (part[i].x - centre)
			}
		}
		p.add(r.fill, polygons...)
		p.add(line.style(blue, 0.7), border...)
	}
}

// ridgeSlope is that of the regression of y on x, among the points that the panel shows.
func (p *panel) ridgeSlope(x, y []float64) float64 {
	shown := make([]float64, len(x))
	for i := range shown {
		if x[i] >= p.x.lo && x[i] <= p.x.hi && y[i] >= p.y.lo && y[i] <= p.y.hi {
			shown[i] = 1
		}
	}
	_, slope := stat.LinearRegression(x, y, shown, false)
	if !finite(slope) {
		return 0
	}
	return slope
}

// smoothedField counts points on a grid, and smooths the counts with a normal kernel by Scott's rule (1992).
// It reports false if the points lie on a line.
func smoothedField(x, y []float64) (f field, ok bool) {
	const side = 48
	nodes := func(values []float64) (grid []float64, spread float64) {
		s := newSample(thin(values, 4000))
		bandwidth := peakWidth(s.sorted) * math.Pow(float64(len(values)), -1./6)
		grid = floats.Span(make([]float64, side), s.lo-3*bandwidth, s.hi+3*bandwidth)
		step := grid[1] - grid[0]
		if !(step > 1e-13*math.Abs(grid[0]) && step > 1e-300 && finite(step)) {
			return nil, 0
		}
		return grid, max(1.2*bandwidth/step, 1)
	}
	var spreadX, spreadY float64
	f.x, spreadX = nodes(x)
	f.y, spreadY = nodes(y)
	if f.x == nil || f.y == nil {
		return f, false
	}
	counts := make([]float64, side*side)
	for i := range x {
		corners, shares := f.around(x[i], y[i])
		for k, corner := range corners {
			counts[corner] += shares[k]
		}
	}
	f.heights = smoothAndTranspose(smoothAndTranspose(counts, side, spreadX), side, spreadY)
	return f, true
}

// peakWidth is the standard deviation of a normal whose densest third is as narrow as that of some sorted values.
// Their own standard deviation would smooth separate peaks into one.
func peakWidth(sorted []float64) float64 {
	const thirdOfNormal = 0.861
	third, width := len(sorted)/3, math.Inf(1)
	for i, x := range sorted[third:] {
		width = min(width, x-sorted[i])
	}
	return width / thirdOfNormal
}

// smoothAndTranspose smooths each row of a square, with a kernel of the given spread in cells.
func smoothAndTranspose(square []float64, side int, spread float64) []float64 {
	kernel := make([]float64, side)
	for distance := range kernel {
		kernel[distance] = math.Exp(-math.Pow(float64(distance)/spread, 2) / 2)
	}
	smooth := make([]float64, len(square))
	for at, count := range square {
		row, from := at/side, at%side
		for to := range side {
			smooth[to*side+row] += count * kernel[max(to-from, from-to)]
		}
	}
	return smooth
}

// around returns the corners of the cell of an even grid that holds a point, and the share that each has in it.
// Off the grid the shares are 0.
func (f field) around(x, y float64) (corners [4]int, shares [4]float64) {
	u, v := (x-f.x[0])/(f.x[1]-f.x[0]), (y-f.y[0])/(f.y[1]-f.y[0])
	if !(u >= 0 && v >= 0 && u < float64(len(f.x)-1) && v < float64(len(f.y)-1)) {
		return corners, shares
	}
	k := int(v)*len(f.x) + int(u)
	u, v = u-math.Floor(u), v-math.Floor(v)
	corners = [4]int{k, k + 1, k + len(f.x), k + len(f.x) + 1}
	return corners, [4]float64{(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v}
}

// at interpolates the height of an even grid.
func (f field) at(x, y float64) (height float64) {
	corners, shares := f.around(x, y)
	for k, corner := range corners {
		height += shares[k] * f.heights[corner]
	}
	return height
}
