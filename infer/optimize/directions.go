package optimize

import (
	"math"
	"math/rand/v2"
	"slices"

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

// Directions is a sparse matrix, with a row for each coordinate and a direction in each column.
type Directions struct {
	rows    int
	columns []direction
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
func (ds Directions) Len() int { return len(ds.columns) }

// Dense returns the directions, of which there must be some, as an ordinary matrix.
func (ds Directions) Dense() *mat.Dense {
	m := mat.NewDense(ds.rows, ds.Len(), nil)
	for j, d := range ds.columns {
		for k, i := range d.coordinates {
			m.Set(i, j, d.amounts[k])
		}
	}
	return m
}

// times returns the sum of the columns with the given weights.
func (ds Directions) times(weights []float64) []float64 {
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
	for _, d := range ds.columns {
		for k, i := range d.coordinates {
			lengths[i] = math.Hypot(lengths[i], d.amounts[k])
		}
	}
	return lengths
}

// Packed adds up columns that have no coordinate in common. To a function that reads
// one block of a [Problem] at most, the few columns that result are as good as all.
func (ds Directions) Packed() Directions {
	packed, firstFree := Directions{rows: ds.rows}, make([]int, ds.rows)
	for _, d := range ds.columns {
		slot := 0
		for _, i := range d.coordinates {
			slot = max(slot, firstFree[i])
		}
		for _, i := range d.coordinates {
			firstFree[i] = slot + 1
		}
		if slot == packed.Len() {
			packed.columns = append(packed.columns, direction{})
		}
		sum := &packed.columns[slot]
		sum.coordinates, sum.amounts = append(sum.coordinates, d.coordinates...), append(sum.amounts, d.amounts...)
	}
	return packed
}

// Spread returns, for each value of a mapping, the length of its slopes along the columns.
// For the root of a covariance, that is its standard error by the delta method.
func (ds Directions) Spread(m Mapping, x []float64) []float64 {
	const batch = 32 // there may be as many values as observations
	lengths := make([]float64, len(m.At(x)))
	for columns := range slices.Chunk(ds.columns, batch) {
		slopes := m.Along(x, Directions{ds.rows, columns}.Dense())
		for i := range lengths {
			for _, slope := range slopes.RawRowView(i) {
				lengths[i] = math.Hypot(lengths[i], slope)
			}
		}
	}
	return lengths
}
