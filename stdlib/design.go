package stdlib

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/ad"
)

// A product is a column of a design. It multiplies one column of each predictor in a term.
type product struct {
	term  Term
	picks []int
}

func defineDesign(c *call) (ad.Value, error) {
	terms, rows, err := c.terms()
	if err != nil {
		return ad.Value{}, err
	}
	var columns []product
	for i, term := range terms {
		// Main effects come before interactions, wherever they are written.
		var earlier []Term
		for j, other := range terms {
			if cmp.Or(len(other)-len(term), j-i) < 0 {
				earlier = append(earlier, other)
			}
		}
		columns = append(columns, slices.DeleteFunc(term.products(rows), func(p product) bool {
			margin := p.margin()
			return slices.ContainsFunc(earlier, func(other Term) bool { return other.spans(margin) })
		})...)
	}
	return c.matrixOf(columns, rows)
}

// products lists all columns of a term, with those of the first predictor varying fastest.
func (t Term) products(rows int) []product {
	shape := []int{max(rows, 1)}
	for _, p := range t {
		shape = append(shape, p.width())
	}
	all := make([]product, sizeOf(shape...)/shape[0])
	for i := range all {
		all[i].term = t
		rest := i
		for _, width := range shape[1:] {
			all[i].picks = append(all[i].picks, rest%width)
			rest /= width
		}
	}
	return all
}

// margin returns the term without the factors that are at their first level. A column is redundant if an earlier term
// spans its margin. That one rule gives the treatment contrasts of Chambers and Hastie (1992, section 2.4.1) wherever
// those have full rank, and has full rank where they do not.
func (p product) margin() (margin Term) {
	for i, predictor := range p.term {
		if !predictor.isFactor() || p.picks[i] > 0 {
			margin = append(margin, predictor)
		}
	}
	return margin
}

// build returns the numbers of the column, its name, and the spline that it comes from, if any.
func (p product) build(rows int) (x ad.Value, name string, basis *Basis) {
	x = num(1).Broadcast(rows)
	var names []string
	for i, predictor := range p.term {
		x, names = x.Mul(predictor.column(p.picks[i])), append(names, predictor.columnName(p.picks[i]))
		if predictor.Bases != nil {
			basis = basis.times(predictor.Bases[p.picks[i]])
		}
	}
	return x, cmp.Or(strings.Join(names, ":"), "intercept"), basis
}

func (c *call) matrixOf(columns []product, rows int) (ad.Value, error) {
	k := len(columns)
	sizeOf(rows, k) // refuses a huge matrix before its columns are made
	axis, blocks := Axis{Labels: make([]string, k), Bases: make([]*Basis, k)}, make([]ad.Value, k)
	for j, column := range columns {
		var x ad.Value
		x, axis.Labels[j], axis.Bases[j] = column.build(rows)
		blocks[j] = x.Reshape(rows, 1)
	}
	c.ownAxes = []Axis{axis}
	return sideBySide(blocks, rows), c.needDistinct(axis.Labels, "columns")
}

func (c *call) needDistinct(names []string, what string) error {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[name] {
			return errorf(Whole, "two %s of this %s would both be called %q", what, c.entry.Name, name)
		}
		seen[name] = true
	}
	return nil
}

func defineCross(c *call) (ad.Value, error) {
	terms, rows, err := c.terms()
	if err != nil {
		return ad.Value{}, err
	}
	if len(terms) < 2 {
		return ad.Value{}, errorf(Whole, "cross needs two or more arguments")
	}
	term := slices.Concat(terms...)
	if !term.isAllFactors() {
		return c.matrixOf(term.products(rows), rows)
	}
	if slices.ContainsFunc(term, func(p Predictor) bool { return !p.Array.IsConst() }) {
		return ad.Value{}, errorf(Whole, "labels can be crossed with each other only if the data fixes them").
			withHelp("for an effect of each pair, index a matrix by both: cell[g, h]")
	}
	combined := term[0]
	for _, factor := range term[1:] {
		combined = combine(combined, factor)
	}
	c.levels = combined.Levels
	return combined.Array, c.needDistinct(c.levels, "combinations")
}

// combine returns the factor that has a level for each pair that occurs, in the order of a and then of b.
func combine(a, b Predictor) Predictor {
	n, codes := len(b.Levels), slices.Clone(a.Array.Floats())
	positions := map[float64]float64{}
	var pairs []float64
	for i, second := range b.Array.Floats() {
		codes[i] = (codes[i]-1)*float64(n) + second - 1
		if _, seen := positions[codes[i]]; !seen && !math.IsNaN(codes[i]) {
			positions[codes[i]], pairs = 0, append(pairs, codes[i])
		}
	}
	slices.Sort(pairs)
	levels := make([]string, len(pairs))
	for i, pair := range pairs {
		positions[pair], levels[i] = float64(i+1), a.Levels[int(pair)/n]+":"+b.Levels[int(pair)%n]
	}
	for i, code := range codes {
		if !math.IsNaN(code) {
			codes[i] = positions[code]
		}
	}
	return Predictor{Array: ad.Const(codes, len(codes)), Levels: levels}
}
