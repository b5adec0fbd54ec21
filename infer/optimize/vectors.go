package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/vec"
)

// noise is a change in a loss that is too small to matter, or to tell from rounding.
func noise(loss float64) float64 { return max(1e-10, 1e-13*math.Abs(loss)) }

func allFinite(x []float64) bool {
	return !slices.ContainsFunc(x, func(v float64) bool { return !vec.Finite(v) })
}

func orInf(loss float64) float64 {
	if vec.Finite(loss) {
		return loss
	}
	return math.Inf(1)
}

// shifted returns x + t d.
func shifted(x []float64, t float64, d []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(x)), x, t, d)
}

// span lists 0 to n - 1.
func span(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// union returns a set, which is a list in rising order.
func union(lists ...[]int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func has(set []int, i int) bool {
	_, found := slices.BinarySearch(set, i)
	return found
}

func among(list, set []int) []int {
	return slices.DeleteFunc(slices.Clone(list), func(i int) bool { return !has(set, i) })
}

func without(list, set []int) []int {
	return slices.DeleteFunc(slices.Clone(list), func(i int) bool { return has(set, i) })
}
