package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// A random draws simulated data, the same on every run.
type random struct{ *rand.Rand }

func newRandom() random { return random{rand.New(rand.NewPCG(2026, 1))} }

func tabulate[T any](n int, f func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = f(i)
	}
	return items
}

func (r random) normal(mean, sd float64) float64 { return mean + sd*r.NormFloat64() }

func (r random) normals(n int, mean, sd float64) []float64 {
	return tabulate(n, func(int) float64 { return r.normal(mean, sd) })
}

// predictors returns rows of standard normals, in which neighbouring columns have correlation rho.
func (r random) predictors(rows, columns int, rho float64) [][]float64 {
	return tabulate(rows, func(int) []float64 {
		row := r.normals(columns, 0, 1)
		for k := 1; k < columns; k++ {
			row[k] = rho*row[k-1] + math.Sqrt(1-rho*rho)*row[k]
		}
		return row
	})
}

func (r random) logistic(location float64) float64 {
	return location + math.Log(r.ExpFloat64()/r.ExpFloat64())
}

func (r random) negativeBinomial(mean, phi float64) int {
	rate := distuv.Gamma{Alpha: phi, Beta: phi / mean, Src: r}.Rand()
	return int(distuv.Poisson{Lambda: rate, Src: r}.Rand())
}

func indicator(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// group returns a row's group, counted from 0. The first rows leave no group empty.
func (r random) group(row, groups int) int {
	if row < groups {
		return row
	}
	return r.IntN(groups)
}
