package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
)

// aliasTolerance is the share of a column's length that the columns before it may leave unexplained by rounding alone.
const aliasTolerance = 1e-9

// An Aliasing says which columns of a design the rows cannot tell from those before them.
type Aliasing struct {
	// Names has all columns, and Kept the positions of those that are not aliased.
	Names   []string
	Kept    []int
	Aliases []Alias
	// Wide says that the rows are too few to tell the columns apart, whatever they hold. All are then kept.
	Wide bool
}

// An Alias is a column that is a weighted sum of others. It has none if it is 0 throughout.
type Alias struct {
	Column  int
	Of      []int
	Weights []float64
}

// FindAliasing examines the rows of a constant matrix that are finite.
func FindAliasing(x ad.Value, names []string) *Aliasing {
	a := &Aliasing{Names: names}
	var rows [][]float64
	used := make([]bool, len(names))
	for row := range slices.Chunk(x.Floats(), max(len(names), 1)) {
		if slices.ContainsFunc(row, NotFinite) {
			continue
		}
		rows = append(rows, row)
		for j, number := range row {
			used[j] = used[j] || number != 0
		}
	}
	a.Wide = len(Where(used, func(is bool) bool { return is })) > len(rows)
	if a.Wide || rows == nil {
		for j := range names {
			a.Kept = append(a.Kept, j)
		}
		return a
	}
	a.sortColumns(triangleOf(rows))
	return a
}

// triangleOf returns a square matrix whose columns depend on each other as those of the rows do. It is the R of their
// QR factorisation, which takes in a block of rows at a time, and stops once no further row can add to its rank.
func triangleOf(rows [][]float64) *mat.Dense {
	k := len(rows[0])
	blocks := 1 + len(rows)/max(2*k, 256)
	r := mat.NewDense(k, k, nil)
	for block := 0; block < blocks && !hasFullRank(r); block++ {
		stacked := slices.Clone(r.RawMatrix().Data)
		for i := block; i < len(rows); i += blocks { // from all over, since rows are often sorted by level
			stacked = append(stacked, rows[i]...)
		}
		var qr mat.QR
		var whole mat.Dense
		qr.Factorize(mat.NewDense(len(stacked)/k, k, stacked))
		qr.RTo(&whole)
		r.Copy(&whole)
	}
	return r
}

func hasFullRank(r *mat.Dense) bool {
	for j := range r.RawMatrix().Cols {
		if math.Abs(r.At(j, j)) <= aliasTolerance*mat.Norm(r.ColView(j), 2) {
			return false
		}
	}
	return true
}

// sortColumns keeps each column that those before it do not span. Gram-Schmidt is run twice, which is enough
// (Giraud, Langou and Rozložník 2005).
func (a *Aliasing) sortColumns(r *mat.Dense) {
	full := hasFullRank(r)
	var units, parts [][]float64 // an orthonormal basis of the kept columns, and each of those in that basis
	for j := range a.Names {
		if full {
			a.Kept = append(a.Kept, j)
			continue
		}
		rest, part := mat.Col(nil, j, r), make([]float64, len(units))
		length := floats.Norm(rest, 2)
		for range 2 {
			for i, unit := range units {
				along := floats.Dot(unit, rest)
				part[i] += along
				floats.AddScaled(rest, -along, unit)
			}
		}
		if left := floats.Norm(rest, 2); left > aliasTolerance*length {
			floats.Scale(1/left, rest)
			a.Kept, units, parts = append(a.Kept, j), append(units, rest), append(parts, append(part, left))
			continue
		}
		alias := Alias{Column: j}
		for i, kept := range slices.Backward(parts) {
			weight := part[i] / kept[i]
			floats.AddScaled(part[:i+1], -weight, kept)
			if math.Abs(weight)*floats.Norm(kept, 2) > aliasTolerance*length {
				alias.Of, alias.Weights = slices.Insert(alias.Of, 0, a.Kept[i]), slices.Insert(alias.Weights, 0, weight)
			}
		}
		a.Aliases = append(a.Aliases, alias)
	}
}

// Holds reports whether a further row, with all its columns, follows the alias. Only then do the kept columns
// estimate its mean.
func (a Alias) Holds(row []float64) bool {
	const tolerance = 1e-6
	rest, size := row[a.Column], math.Abs(row[a.Column])
	for i, j := range a.Of {
		rest -= a.Weights[i] * row[j]
		size += math.Abs(a.Weights[i] * row[j])
	}
	return !(math.Abs(rest) > tolerance*size) // a missing value is reported where it is used
}
