package optimize

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A direction moves some of the coordinates.
type direction struct {
	coordinates []int
	amounts     []float64
}

func (d direction) dot(x []float64) (sum float64) {
	for k, i := range d.coordinates {
		sum += d.amounts[k] * x[i]
	}
	return sum
}

func (d direction) scaled(factor float64) direction {
	return direction{d.coordinates, shifted(make([]float64, len(d.amounts)), factor, d.amounts)}
}

// leading lists the coordinates that have a fair share in the direction, each measured
// in its own unit. If there is no telling, it lists them all.
func (d direction) leading(units []float64) (coordinates []int) {
	shares, most := make([]float64, len(d.amounts)), 0.0
	for k, i := range d.coordinates {
		shares[k] = math.Abs(d.amounts[k])
		if units[i] > 0 {
			shares[k] /= units[i]
		}
		most = max(most, shares[k])
	}
	// An intercept's share is the root of their number times that of each group that it trades with.
	least := most / max(100, 10*math.Sqrt(float64(len(shares))))
	for k, i := range d.coordinates {
		if !(shares[k] < least) {
			coordinates = append(coordinates, i)
		}
	}
	return coordinates
}

// Directions is a matrix, with a row for each coordinate and a direction in each column.
type Directions struct {
	rows    int
	columns []direction
	// factor, if set, stands for a square one whose columns are never written out. Only rank of them count.
	factor    Factor
	rank      int
	variances func() []float64
}

// NewDirections returns the columns of a matrix as directions.
func NewDirections(m *mat.Dense) Directions {
	rows, count := m.Dims()
	ds, all := Directions{rows: rows}, span(rows)
	for k := range count {
		ds.columns = append(ds.columns, direction{all, mat.Col(nil, k, m)})
	}
	return ds
}

// unitDirections returns the unit vectors of some coordinates.
func unitDirections(rows int, coordinates []int) Directions {
	ds, one := Directions{rows: rows}, []float64{1}
	for k := range coordinates {
		ds.columns = append(ds.columns, direction{coordinates[k : k+1], one})
	}
	return ds
}

// Len returns the number of columns.
func (ds Directions) Len() int {
	if ds.factor != nil {
		return ds.rows
	}
	return len(ds.columns)
}

// Rank returns how many of them are not 0.
func (ds Directions) Rank() int { return len(ds.columns) + ds.rank }

// part returns the columns from first up to end.
func (ds Directions) part(first, end int) Directions {
	if ds.factor == nil {
		return Directions{rows: ds.rows, columns: ds.columns[first:end]}
	}
	part, all := Directions{rows: ds.rows}, span(ds.rows)
	for k := first; k < end; k++ {
		part.columns = append(part.columns, direction{all, ds.factor.Times(marked(ds.rows, []int{k}))})
	}
	return part
}

// Dense returns the directions, of which there must be some, as an ordinary matrix.
func (ds Directions) Dense() *mat.Dense {
	m := mat.NewDense(ds.rows, ds.Len(), nil)
	for j, d := range ds.part(0, ds.Len()).columns {
		for k, i := range d.coordinates {
			m.Set(i, j, d.amounts[k])
		}
	}
	return m
}

// times returns the sum of the columns with the given weights.
func (ds Directions) times(weights []float64) []float64 {
	if ds.factor != nil {
		return ds.factor.Times(weights)
	}
	x := make([]float64, ds.rows)
	for j, d := range ds.columns {
		for k, i := range d.coordinates {
			x[i] += weights[j] * d.amounts[k]
		}
	}
	return x
}

// project returns the product of each column with x.
func (ds Directions) project(x []float64) []float64 {
	if ds.factor != nil {
		return ds.factor.Project(x)
	}
	products := make([]float64, ds.Len())
	for j, d := range ds.columns {
		products[j] = d.dot(x)
	}
	return products
}

// Mixed returns the directions times a matrix.
func (ds Directions) Mixed(m mat.Matrix) Directions {
	result, all := Directions{rows: ds.rows}, span(ds.rows)
	_, count := m.Dims()
	for k := range count {
		result.columns = append(result.columns, direction{all, ds.times(mat.Col(nil, k, m))})
	}
	return result
}

// Steepest returns the sum of the columns, with weights of length 1, that goes furthest along a gradient.
func (ds Directions) Steepest(grad []float64) []float64 {
	weights := ds.project(grad)
	floats.Scale(1/floats.Norm(weights, 2), weights)
	return ds.times(weights)
}

// Blend returns a sum of the columns with arbitrary weights near 1 or -1, which the seed decides.
// What holds along it is all but sure to hold along each column.
func (ds Directions) Blend(seed int) []float64 {
	rng, weights := rand.New(rand.NewPCG(uint64(seed), 0x626c656e64)), make([]float64, ds.Len())
	for k := range weights {
		weights[k] = math.Copysign(0.75+rng.Float64()/2, rng.Float64()-0.5)
	}
	return ds.times(weights)
}

// RowLengths returns the length of each row. For the root of a covariance, those are the standard errors.
func (ds Directions) RowLengths() []float64 {
	lengths := make([]float64, ds.rows)
	if ds.factor != nil {
		for i, variance := range ds.variances() {
			lengths[i] = math.Sqrt(max(variance, 0))
		}
	}
	for _, d := range ds.columns {
		for k, i := range d.coordinates {
			lengths[i] = math.Hypot(lengths[i], d.amounts[k])
		}
	}
	return lengths
}

// Spread returns, for each value of a mapping, the length of its slopes along the columns.
// For the root of a covariance, that is its standard error by the delta method.
func (ds Directions) Spread(m Mapping, x []float64) []float64 {
	const batch = 32 // there may be as many values as observations
	if spreader, ok := ds.factor.(Spreader); ok {
		if lengths, ok := spreader.Spread(m, x); ok {
			return lengths
		}
	}
	lengths := make([]float64, len(m.At(x)))
	for first := 0; first < ds.Len(); first += batch {
		slopes := m.Along(x, ds.part(first, min(first+batch, ds.Len())).Dense())
		for i := range lengths {
			for _, slope := range slopes.RawRowView(i) {
				lengths[i] = math.Hypot(lengths[i], slope)
			}
		}
	}
	return lengths
}
