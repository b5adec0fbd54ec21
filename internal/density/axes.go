package density

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

const (
	// mostCovered is the size up to which the data's scales are tried for each element of an array.
	mostCovered = 16
	// wild is the size past which a coordinate that is a log comes from a vague prior, and means nothing.
	wild = 40
)

// An outline is what the graph and the data tell of the coordinates of a plain space.
type outline struct {
	*Space
	kinds    map[*model.Var][]search.Kind
	anyShape bool
	links    model.Links
	scales   dataScales
	// draws has some from the prior, for each element or else each coordinate of the parameters that need them.
	draws map[*model.Var][][]float64
	// tame keeps to the priors, since at wild values an ode can take a thousand times as long.
	tame bool
}

// describe returns the problem of searching the sum of some sites, but for its density.
func (s *Space) describe(sites []*model.Site) search.Problem {
	o := &outline{Space: s, scales: scalesOf(s.Written), tame: s.Model.HasODE(), links: s.Model.Links(sites)}
	if s.collapse != nil {
		o.kinds = s.collapse.kinds
	} else {
		o.kinds = kindsOf(s.Model, sites)
	}
	o.anyShape = slices.ContainsFunc(s.Model.Continuous(), o.hasShape)
	o.drawShapes()
	var problem search.Problem
	var previous *model.Var
	for _, p := range s.Model.Continuous() {
		first, axes := len(problem.Axes), o.axesOf(p)
		for i, axis := range axes {
			if i == 0 && !o.areSiblings(previous, p) || i > 0 && axis.Kind != axes[i-1].Kind {
				problem.Blocks = append(problem.Blocks, search.Block{First: first + i, Effects: o.isEffects(p)})
			}
			problem.Blocks[len(problem.Blocks)-1].End = first + i + 1
		}
		problem.Axes, previous = append(problem.Axes, axes...), p
	}
	o.countCycles(&problem)
	return problem
}

func (o *outline) hasShape(p *model.Var) bool { return slices.Contains(o.kinds[p], search.Shape) }

// parentsOf returns the other continuous parameters that the prior of p reads.
func (o *outline) parentsOf(p *model.Var) (parents []*model.Var) {
	for _, site := range o.links.Readers[p] {
		if site.Parameter() == p || site.Kind == model.Potential && p.Size() > 4 && !o.hasProperPrior(p) {
			parents = append(parents, o.links.Reads[site]...)
		}
	}
	return model.Where(parents, func(other *model.Var) bool { return other != p && !other.Type.Discrete })
}

// isEffects reports whether the spread of a parameter may depend on others: by its prior, or as the z of tau * z.
func (o *outline) isEffects(p *model.Var) bool {
	isLong := p.Size() > mostCovered || p.Size() > 4 && !o.hasShape(p)
	return len(o.parentsOf(p)) > 0 || isLong && o.anyShape
}

// areSiblings reports whether two numbers of a large model might as well be elements of one array of effects.
func (o *outline) areSiblings(a, b *model.Var) bool {
	return a != nil && o.dim > search.MostDense && a.Size() == 1 && b.Size() == 1 && len(o.parentsOf(a)) > 0 &&
		slices.Equal(o.kinds[a], o.kinds[b]) && slices.Equal(o.parentsOf(a), o.parentsOf(b))
}

// byElement reports whether the elements of a parameter have ranges of their own, and are few enough to cover.
func (o *outline) byElement(p *model.Var) bool {
	elementwise := p.Type.Form == stdlib.Elements || p.Type.Form.IsOrdered() && len(p.Shape()) == 1
	return elementwise && len(p.MovingBounds()) == 0 && p.Size() <= mostCovered
}

// drawShapes draws from the priors of the shapes. The other kinds find their own way from anywhere.
func (o *outline) drawShapes() {
	o.draws = map[*model.Var][][]float64{}
	shapes := model.Where(o.Model.Continuous(), o.hasShape)
	if len(shapes) == 0 {
		return
	}
	values := model.Values(shapes)
	for i, p := range shapes {
		if !o.byElement(p) {
			values[i] = o.charts.of(p).Unconstrain(p.Value)
		}
	}
	draws, drawn := o.drawPriors(values)
	for i, p := range shapes {
		if drawn[p] {
			o.draws[p] = draws[i]
		}
	}
}

func (o *outline) axesOf(p *model.Var) []search.Axis {
	axes := make([]search.Axis, p.Type.FreeSize(p.Shape()))
	lo, hi := rangesOf(p)
	covers, hasPrior := o.coversOf(p), o.hasProperPrior(p)
	reach := o.scales.largest() * o.scales.largest()
	linear := search.NewCover([]float64{-reach, reach})
	for i := range axes {
		a := &axes[i]
		a.Name, a.Kind, a.Cover, a.Width = p.Name, o.kinds[p][i%len(o.kinds[p])], covers.wide[i%len(covers.wide)], 1
		a.Logarithmic = o.isLogarithmic(p, i, lo[i], hi[i])
		if covers.prior != nil && a.Kind == search.Shape {
			a.Centre, a.Width = covers.prior[i].At(0.5), covers.prior[i].At(0.75)-covers.prior[i].At(0.25)
		} else if !a.Logarithmic {
			a.Width = a.Cover.At(0.75) - a.Cover.At(0.25)
		}
		_, isAngle := o.charts[p].(circle)
		switch {
		case isAngle:
			turn := search.NewCover([]float64{0, 2 * math.Pi})
			*a = search.Axis{Name: p.Name, Kind: search.Angle, Cover: turn, Width: 1}
			continue
		case a.Logarithmic:
			a.Width = min(a.Width, 1)
			if a.Kind == search.Concave && o.byElement(p) && p.Type.Form == stdlib.Elements {
				a.Rest = o.restOf(lo[i], hi[i])
			}
		case a.Kind == search.Concave:
			a.Cover, a.Width = linear, o.scales.largest()
		}
		if o.standsAlone(p, i) {
			a.Chart = interval{lo[i], hi[i]}
		}
		if !hasPrior && (p.Type.Form == stdlib.Elements || p.Type.Form.IsOrdered()) {
			a.Tails = []float64{-1, 1}
		}
	}
	return axes
}

// standsAlone reports whether coordinate i sets element i, and nothing else does.
func (o *outline) standsAlone(p *model.Var, i int) bool {
	order, isOrdered := o.charts[p].(ordering)
	isFree := o.charts[p] == nil || isOrdered && !slices.Contains(order.rising, int32(i))
	return isFree && p.Type.Form == stdlib.Elements && len(p.MovingBounds()) == 0
}

// An interval is the [search.Chart] of an element with fixed bounds.
type interval struct{ lo, hi float64 }

func (in interval) Value(coordinate float64) float64 {
	return valuesOf([]float64{coordinate}, in.lo, in.hi)[0]
}

func (in interval) Coordinate(value float64) float64 {
	return freeOf([]float64{value}, in.lo, in.hi)[0]
}

// restOf returns the coordinate of about the smallest value between two bounds.
func (o *outline) restOf(lo, hi float64) float64 {
	margin := max(min(o.scales.sizes[0], (hi-lo)/1e3), 1e-9*min(math.Abs(lo), math.Abs(hi)))
	return freeOf([]float64{min(max(0, lo+margin), hi-margin)}, lo, hi)[0]
}

// rangesOf returns the fixed bounds of each element.
func rangesOf(p *model.Var) (lo, hi []float64) {
	positions := model.AllPositions(p.Shape())
	return model.BoundAt(p.Type.Lo, -1, positions), model.BoundAt(p.Type.Hi, 1, positions)
}

// isLogarithmic reports whether coordinate i is a log, and so has no unit.
func (o *outline) isLogarithmic(p *model.Var, i int, lo, hi float64) bool {
	if order, ok := o.charts[p].(ordering); ok && slices.Index(order.rising, int32(i)) > 0 {
		return true
	}
	switch p.Type.Form {
	case stdlib.SumToZero:
		return false
	case stdlib.Elements, stdlib.Ordered:
		isGap := p.Type.Form == stdlib.Ordered && i%p.Shape()[len(p.Shape())-1] > 0
		return isGap || len(p.MovingBounds()) > 0 || !math.IsInf(lo, -1) || !math.IsInf(hi, 1)
	}
	return true
}

func (o *outline) hasProperPrior(p *model.Var) bool {
	priors := o.Model.Priors(p)
	return len(priors) > 0 && !slices.ContainsFunc(priors, (*model.Site).IsFlat)
}

// The covers of a parameter are one for each coordinate. There may be no prior ones, and one wide one for all.
type covers struct{ prior, wide []search.Cover }

func (o *outline) coversOf(p *model.Var) (c covers) {
	draws := o.draws[p]
	lo, hi := rangesOf(p)
	switch {
	case p.Size() == 0:
		return c
	case o.byElement(p):
		return o.coverElements(p, lo, hi)
	case draws != nil:
		for i, own := range draws {
			c.prior = append(c.prior, coverOf(own, o.isLogarithmic(p, i, lo[i], hi[i])))
		}
		return covers{c.prior, c.prior}
	case p.Type.Form == stdlib.Elements && !o.hasShape(p):
		return covers{wide: []search.Cover{coverOf(freeOf(o.scales.points(lo[0], hi[0], nil), lo[0], hi[0]), false)}}
	}
	return covers{wide: []search.Cover{search.NewCover(nil)}}
}

// coverElements chooses values on the model's own scale, and covers their coordinates.
func (o *outline) coverElements(p *model.Var, lo, hi []float64) (c covers) {
	draws, points := make([][]float64, p.Size()), make([][]float64, p.Size())
	for i := range points {
		if o.draws[p] != nil {
			draws[i] = sampleOf(o.draws[p][i])
		}
		if o.isLogarithmic(p, i, lo[i], hi[i]) && isVague(freeOf(draws[i], lo[i], hi[i])) {
			draws[i] = nil
		}
		points[i] = o.scales.points(lo[i], hi[i], draws[i])
		if len(draws[i]) == 0 && (o.tame || !math.IsInf(hi[i]-lo[i], 1)) {
			draws[i] = evenly(lo[i], hi[i])
			points[i] = append(points[i], draws[i]...)
		}
		if o.tame {
			points[i] = draws[i]
		}
	}
	ofDraws := o.coordinatesOf(p, draws, lo, hi)
	for i, free := range o.coordinatesOf(p, points, lo, hi) {
		c.wide = append(c.wide, coverOf(free, o.isLogarithmic(p, i, lo[i], hi[i])))
		if o.draws[p] != nil {
			c.prior = append(c.prior, coverOf(ofDraws[i], o.isLogarithmic(p, i, lo[i], hi[i])))
		}
	}
	return c
}

// evenly returns values that stand in for the draws of a prior that is not known.
func evenly(lo, hi float64) []float64 {
	return valuesOf(search.NewCover([]float64{-3, 3}).Quantiles(priorDraws-1), lo, hi)
}

func withoutWild(logs []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(logs), func(x float64) bool { return !(math.Abs(x) < wild) })
}

// isVague reports whether some logs are mostly wild, and far apart. The rest of them then tell nothing either.
func isVague(logs []float64) bool {
	all := search.NewCover(logs)
	return len(logs) > 0 && 2*len(withoutWild(logs)) <= len(logs) && all.At(0.75)-all.At(0.25) >= wild/4
}

// coverOf leaves out the wild points of a coordinate that is a log, unless they are what it is about.
func coverOf(points []float64, isLog bool) search.Cover {
	switch tame := withoutWild(points); {
	case isLog && isVague(points):
		return search.NewCover(nil)
	case isLog && 2*len(tame) >= len(points):
		return search.NewCover(tame)
	}
	return search.NewCover(points)
}

func valuesOf(free []float64, lo, hi float64) []float64 {
	x, _ := stdlib.Constraint{Lo: ad.Scalar(lo), Hi: ad.Scalar(hi)}.Constrain(ad.Vector(free...), []int{len(free)})
	return x.Floats()
}

func freeOf(x []float64, lo, hi float64) []float64 {
	return stdlib.Constraint{Lo: ad.Scalar(lo), Hi: ad.Scalar(hi)}.Unconstrain(ad.Vector(x...)).Floats()
}

// coordinatesOf takes some values of each element to values of its coordinate. Those that must rise are
// picked at random and sorted.
func (o *outline) coordinatesOf(p *model.Var, values [][]float64, lo, hi []float64) [][]float64 {
	free := make([][]float64, len(values))
	for i, x := range values {
		free[i] = freeOf(x, lo[i], hi[i])
	}
	order, isOrdered := o.charts[p].(ordering)
	if p.Type.Form.IsOrdered() {
		order, isOrdered = ordering{bounds: p.Type, rising: model.Indices(model.AllPositions(p.Shape()))}, true
		order.bounds.Lo, order.bounds.Hi = ad.Scalar(slices.Min(lo)), ad.Scalar(slices.Max(hi))
	}
	if !isOrdered || slices.ContainsFunc(values, func(x []float64) bool { return len(x) == 0 }) {
		return free
	}
	const rows = 96
	rng, k := rand.New(rand.NewPCG(1, 1)), len(order.rising)
	sorted := make([]float64, rows*k)
	for row := range slices.Chunk(sorted, k) {
		for j, i := range order.rising {
			row[j] = search.NewCover(values[i]).At(rng.Float64())
		}
		slices.Sort(row)
	}
	columns := order.ordered().Unconstrain(ad.Const(sorted, rows, k)).Reshape(rows, k).Transpose()
	for j, i := range order.rising {
		free[i] = columns.Row(j).Floats()
	}
	return free
}
