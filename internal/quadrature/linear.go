package quadrature

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	maxCoefficients = 4
	// A square below leastSquare counts as 0.
	leastSquare = 1e-280
)

// A coefficient is a parameter in which the mean is linear.
type coefficient struct {
	name  string
	value float64
	prior prior
}

// A system is a least-squares problem in triangular form. The column after those of the coefficients is the
// right-hand side. Unlike the normal equations, it stays accurate where columns nearly coincide and priors are wide.
//
// With the priors included it is the posterior of the coefficients. Only the last of them may be bounded.
type system struct {
	coefficients []coefficient
	r            [maxCoefficients][maxCoefficients + 1]float64
	// residual is the least sum of squares.
	residual float64
}

// triangulate applies modified Gram–Schmidt to the columns, which it overwrites. The last is the right-hand side.
func triangulate(coefficients []coefficient, columns [][]float64) system {
	s, p := system{coefficients: coefficients}, len(coefficients)
	for j, column := range columns[:p] {
		squares := floats.Dot(column, column)
		if squares < leastSquare {
			continue
		}
		s.r[j][j] = math.Sqrt(squares)
		for k := j + 1; k <= p; k++ {
			product := floats.Dot(column, columns[k])
			s.r[j][k] = product / s.r[j][j]
			floats.AddScaled(columns[k], -product/squares, column)
		}
	}
	s.residual = floats.Dot(columns[p], columns[p])
	return s
}

// weigh divides the system by the noise, and adds each prior as a row, by Givens rotations.
func (s *system) weigh(sigma float64) {
	p, weight := len(s.coefficients), 1/sigma
	s.residual *= square(weight)
	for j := range p {
		for k := j; k <= p; k++ {
			s.r[j][k] *= weight
		}
	}
	for i := range s.coefficients {
		var row [maxCoefficients + 1]float64
		row[i] = math.Sqrt(s.coefficients[i].prior.precision)
		row[p] = row[i] * s.coefficients[i].prior.mean
		for j := i; j < p; j++ {
			// A square that is near underflow has too few digits to give a true rotation.
			if square(row[j]) < leastSquare {
				continue
			}
			inverse := 1 / math.Sqrt(square(s.r[j][j])+square(row[j]))
			cos, sin := s.r[j][j]*inverse, row[j]*inverse
			for k := j; k <= p; k++ {
				s.r[j][k], row[k] = cos*s.r[j][k]+sin*row[k], cos*row[k]-sin*s.r[j][k]
			}
		}
		s.residual += square(row[p])
	}
}

// logVolume is the log integral of exp(-squares/2) over the coefficients, less the residual's part, where the last
// coefficient is at most hi.
func (s *system) logVolume(hi float64) float64 {
	last := len(s.coefficients) - 1
	volume := 1.0
	for j := range last {
		volume *= math.Sqrt2 * math.SqrtPi / s.r[j][j]
	}
	return math.Log(volume) + logGaussianIntegral(s.r[last][last], s.r[last][last+1], s.coefficients[last].prior.lo, hi)
}

func (s *system) lastPrior() *prior { return &s.coefficients[len(s.coefficients)-1].prior }

// judged names the coefficients whose marginals have a closed form: all of them, or else the bounded one.
func (s *system) judged() (names []string) {
	for _, c := range s.coefficients {
		names = append(names, c.name)
	}
	if s.lastPrior().bounded() {
		return names[len(names)-1:]
	}
	return names
}

func (s *system) cdf(i int, x float64) float64 {
	p := len(s.coefficients)
	if last := s.lastPrior(); last.bounded() {
		upTo := func(hi float64) float64 { return logGaussianIntegral(s.r[p-1][p-1], s.r[p-1][p], last.lo, hi) }
		return math.Exp(upTo(clamp(x, last.lo, last.hi)) - upTo(last.hi))
	}
	// Row i of the inverse gives the coefficient's mean and variance.
	var inverse [maxCoefficients]float64
	inverse[i] = 1
	mean, variance := 0.0, 0.0
	for k := i; k < p; k++ {
		for j := i; j < k; j++ {
			inverse[k] -= inverse[j] * s.r[j][k]
		}
		inverse[k] /= s.r[k][k]
		mean += inverse[k] * s.r[k][p]
		variance += square(inverse[k])
	}
	return distuv.Normal{Mu: mean, Sigma: math.Sqrt(variance)}.CDF(x)
}

func (s *system) logPDF(at point) float64 {
	p, squares := len(s.coefficients), 0.0
	for j := range p {
		misfit := s.r[j][p]
		for k := j; k < p; k++ {
			misfit -= s.r[j][k] * at[s.coefficients[k].name][0]
		}
		squares += square(misfit)
	}
	return -squares/2 - s.logVolume(s.lastPrior().hi)
}

// logGaussianIntegral is the log integral of exp(-(r x - c)² / 2) from lo to hi, for any r from 0 up.
func logGaussianIntegral(r, c, lo, hi float64) float64 {
	a, b := r*lo-c, r*hi-c
	if a < -8 && b > 8 {
		return math.Log(math.Sqrt2 * math.SqrtPi / r)
	}
	if middle := (a + b) / 2; r*(hi-lo)*(1+math.Abs(middle)) < 0.01 {
		return math.Log(hi-lo) - square(middle)/2
	}
	if a+b > 0 {
		a, b = -b, -a
	}
	// Having passed the test above, the share is over 0.001 but for rounding.
	share := max(-math.Expm1(logPhi(a)-logPhi(b)), 0.001)
	return logPhi(b) + math.Log(share*math.Sqrt2*math.SqrtPi/r)
}

// logPhi is the log of the standard normal distribution function.
func logPhi(z float64) float64 {
	if z > -30 {
		return math.Log(math.Erfc(-z/math.Sqrt2) / 2)
	}
	u := 1 / square(z)
	return -square(z)/2 + math.Log((1-u+3*u*u)/(-z*math.Sqrt2*math.SqrtPi))
}
