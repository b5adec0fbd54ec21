package stdlib

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/sparse"
)

const (
	mostAreas = 1 << 22
	// mostInMapFactor is far above what any flat map needs.
	mostInMapFactor = 1 << 27
)

func icarEntry() Entry {
	area := &domain{need: "the number of an area, from 1", holds: func(x ad.Value) ad.Value {
		return hasNoFraction(x).Mul(isAboveZero(x)).Mul(x.LessEqual(num(mostAreas)))
	}}
	return Entry{
		Name:   "icar",
		Params: []Param{{Name: "from", kind: vector, domain: area}, {Name: "to", kind: vector, domain: area}},
		Help: "The intrinsic autoregressive prior of a field over a map, in which area from[i] borders on area to[i]. " +
			"A pair may be listed in either order, or in both. In each connected part the field adds up to 0, " +
			"and the geometric mean of its variances is 1. An area with no neighbour is a standard normal.",
		Example: "logpdf(icar([1, 2], [2, 3]), [-0.5, 0.2, 0.3])",
		Traits:  Traits{Reads: Positions, Axes: Builds, layout: func(*call) []Axis { return make([]Axis, 1) }},
		define:  icar,
	}
}

// icar is that of Besag, York and Mollié (1991), scaled as by Freni-Sterrantino, Ventrucci and Rue (2018).
func icar(c *call) (Value, error) {
	borders, err := c.borders()
	if err != nil {
		return Value{}, err
	}
	fitted, err := c.fittedBorders(borders)
	if err != nil {
		return Value{}, err
	}
	f, err := newField(fitted)
	if all := sortBorders(slices.Concat(fitted, borders)); err == nil && len(all) > len(fitted) {
		f, err = f.extended(all)
	}
	if err != nil {
		return Value{}, errorf(Whole, "too many of these areas are neighbours, for a map of this size")
	}
	return Value{Dist: &Dist{
		Name: c.entry.Name, Shape: []int{anyLength}, Event: 1, LeastLength: len(f.parts.owner),
		Support: Constraint{Form: SumToZero, parts: f.parts}, Family: Family{Field: true},
		logPDF: f.logPDF, draw: f.draw,
	}}, nil
}

// A border lies between two areas, which count from 0. The lower is first.
type border [2]int32

// borders returns each once.
func (c *call) borders() (list []border, err error) {
	from, to := c.get("from"), c.get("to")
	for _, g := range []given{from, to} {
		switch {
		case g.Array.Loop() != nil || !g.Array.IsSettled():
			return nil, ErrVaries
		case !g.Array.IsConst():
			return nil, errorf(g.position, "the neighbours of icar must be data")
		}
	}
	if from.Array.Size() != to.Array.Size() {
		return nil, &ShapeError{from.position, to.position}
	}
	others := to.Array.Floats()
	for i, a := range from.Array.Floats() {
		if a == others[i] {
			return nil, &DomainError{to.position, i, a, "an area cannot be its own neighbour"}
		}
		list = append(list, border{int32(min(a, others[i])) - 1, int32(max(a, others[i])) - 1})
	}
	return sortBorders(list), nil
}

func sortBorders(list []border) []border {
	slices.SortFunc(list, func(a, b border) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	return slices.Compact(list)
}

// fittedBorders returns those of training. They are a statistic, so new data need list only the borders that it adds.
func (c *call) fittedBorders(own []border) (fitted []border, err error) {
	if c.Statistic == nil {
		return own, nil
	}
	areas, err := c.Statistic(Source{c.get("from").position, 0}, func() (ad.Value, error) {
		return tabulate(2*len(own), func(i int) float64 { return float64(own[i/2][i%2]) }), nil
	})
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(areas.Floats(), 2) {
		fitted = append(fitted, border{int32(pair[0]), int32(pair[1])})
	}
	return fitted, nil
}

// A field is the normal distribution of an icar over the areas that its borders reach. Any later ones are islands.
type field struct {
	borders []border
	parts   *partition
	// factor is that of the map's Laplacian, with 1 added for the first area of each part and for each island.
	pattern *sparse.Pattern
	factor  []float64
	// precision has for each area what the Laplacian of its part is multiplied by.
	precision []float64
	// halfLogDet is that of the precision matrix, on the space that it spans.
	halfLogDet float64
}

func newField(borders []border) (f *field, err error) {
	f = &field{borders: borders, parts: connectedParts(borders)}
	var lower, higher []int32
	for _, b := range borders {
		lower, higher = append(lower, b[0]), append(higher, b[1])
	}
	if f.pattern, err = sparse.NewPattern(len(f.parts.owner), higher, lower, mostInMapFactor); err != nil {
		return nil, err
	}
	f.factor = make([]float64, f.pattern.Size())
	for _, b := range borders {
		f.factor[f.pattern.Index(b[0], b[1])] = -1
		f.factor[f.pattern.Index(b[0], b[0])]++
		f.factor[f.pattern.Index(b[1], b[1])]++
	}
	for i, part := range f.parts.owner {
		if i := int32(i); part == island || f.parts.members[part][0] == i {
			f.factor[f.pattern.Index(i, i)]++
		}
	}
	f.pattern.NewSolver().Factorise(f.factor)
	f.scale()
	return f, nil
}

// extended returns the field over more borders. A part keeps the precision that its first area was fitted with.
func (f *field) extended(borders []border) (*field, error) {
	wider, err := newField(borders)
	if err != nil {
		return nil, err
	}
	for _, members := range wider.parts.members {
		if first := members[0]; int(first) < len(f.precision) {
			for _, i := range members {
				wider.precision[i] = f.precision[first]
			}
		}
	}
	return wider, nil
}

// scale finds the precision of each part. With A the matrix of the factor, and P the projection that takes out the
// mean, the covariance before scaling is P A⁻¹ P.
func (f *field) scale() {
	solver, places, n := f.pattern.NewSolver(), f.pattern.Places(), len(f.parts.owner)
	halves, rowSums := make([]float64, len(f.factor)), slices.Repeat([]float64{1}, n)
	for i := range int32(n) {
		pivot := f.factor[f.pattern.Index(i, i)]
		halves[f.pattern.Index(i, i)] = 1 / pivot
		f.halfLogDet += math.Log(pivot)
	}
	f.precision = slices.Clone(rowSums)
	if n == 0 {
		return
	}
	solver.Pull(f.factor, halves)
	solver.Solve(f.factor, rowSums)
	solver.SolveT(f.factor, rowSums)
	for _, members := range f.parts.members {
		k, total, logs := float64(len(members)), 0.0, 0.0
		for _, i := range members {
			total += rowSums[places[i]]
		}
		for _, i := range members {
			logs += math.Log(2*halves[f.pattern.Index(i, i)] - 2*rowSums[places[i]]/k + total/(k*k))
		}
		for _, i := range members {
			f.precision[i] = math.Exp(logs / k)
		}
		// By Kirchhoff's theorem, the eigenvalues of the Laplacian other than 0 multiply to k det A.
		f.halfLogDet += (math.Log(k) + (k-1)*logs/k) / 2
	}
}

func (f *field) logPDF(x ad.Value) ad.Value {
	b, n := newBatch(leading(x.Shape(), 1), x), lastLength(x)
	x = b.open(x, 1)
	side := func(k int) ad.Value { return x.Take(func(i int) int { return int(f.borders[i][k]) }, len(f.borders)) }
	weights := tabulate(len(f.borders), func(i int) float64 { return f.precision[f.borders[i][0]] })
	squares := side(0).Sub(side(1)).Square().Mul(weights).Sum().Add(listedIn(x, f.parts.islands(n)).Square().Sum())
	return b.close(squares.Scale(-0.5).Shift(f.halfLogDet - float64(n-len(f.parts.members))*logRootTwoPi))
}

func (f *field) draw(noise Noise, shape []int) ad.Value {
	z, n := invPhi(noise(shape...)), shape[len(shape)-1]
	colour := &ad.Foreign{Eval: func(x []float64, args [][]float64) {
		copy(x, args[0])
		for first := 0; first < len(x) && len(f.borders) > 0; first += n {
			f.colour(x[first:][:len(f.parts.owner)])
		}
	}}
	return colour.Apply([]int{z.Flat().Size()}, z.Flat()).Split(z.Loop(), shape...)
}

// colour turns standard normals into a draw.
func (f *field) colour(x []float64) {
	solved := slices.Clone(x)
	f.pattern.NewSolver().SolveT(f.factor, solved)
	for i, place := range f.pattern.Places() {
		x[i] = solved[place] / math.Sqrt(f.precision[i])
	}
	for _, members := range f.parts.members {
		mean := 0.0
		for _, i := range members {
			mean += x[i] / float64(len(members))
		}
		for _, i := range members {
			x[i] -= mean
		}
	}
}
