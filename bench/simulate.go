package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl"
)

func simulateSurvival(r random, n int) mcl.Data {
	const k, shape = 8, 1.5
	x, beta := r.predictors(n, k, 0.4), r.normals(k, 0, 0.3)
	time, alive := make([]float64, n), make([]int, n)
	for i := range n {
		death := math.Exp(1+floats.Dot(x[i], beta)) * math.Pow(r.ExpFloat64(), 1/shape)
		followUp := 1 + 5*r.Float64()
		time[i], alive[i] = min(death, followUp), indicator(death > followUp)
	}
	return mcl.Data{"N": n, "K": k, "X": x, "time": time, "alive": alive}
}

func simulateOrdinal(r random, n int) mcl.Data {
	const k = 6
	x, beta, cuts := r.predictors(n, k, 0.4), r.normals(k, 0, 0.6), []float64{-2, -0.7, 0.4, 1.8}
	rating := tabulate(n, func(i int) int {
		below, _ := slices.BinarySearch(cuts, r.logistic(floats.Dot(x[i], beta)))
		return below + 1
	})
	return mcl.Data{"N": n, "K": k, "C": len(cuts) + 1, "X": x, "rating": rating}
}

func simulateSplines(r random, n int) mcl.Data {
	const k = 20
	x := floats.Span(make([]float64, n), 0, 1)
	count := tabulate(n, func(i int) int { return r.negativeBinomial(math.Exp(2+x[i]+math.Sin(12*x[i])), 5) })
	// Stan has no splines, and is given the basis.
	basis := must(mcl.Eval(context.Background(), fmt.Sprintf("bspline(linspace(0, 1, %d), %d)", n, k), 0))
	return mcl.Data{"N": n, "K": k, "x": x, "B": slices.Collect(slices.Chunk(basis.Values, k)), "count": count}
}

func simulateHorseshoe(r random, k int) mcl.Data {
	n, effects := 2*k, []float64{2, -1.5, 1, -0.7, 0.4}
	x, beta := r.predictors(n, k, 0.4), make([]float64, k)
	for i, effect := range effects {
		beta[i*k/len(effects)] = effect
	}
	y := tabulate(n, func(i int) float64 { return r.normal(1+floats.Dot(x[i], beta), 1) })
	tau0 := float64(len(effects)) / float64(k-len(effects)) / math.Sqrt(float64(n))
	return mcl.Data{"N": n, "K": k, "X": x, "y": y, "tau0": tau0}
}

func simulateKalman(r random, steps int) mcl.Data {
	var level, slope float64
	y := tabulate(steps, func(int) any {
		level, slope = r.normal(level+slope, 0.5), r.normal(slope, 0.05)
		if r.Float64() < 0.1 {
			return "NaN" // Stan reads no null
		}
		return r.normal(level, 1)
	})
	return mcl.Data{"T": steps, "y": y}
}

func simulateGP(r random, n int) mcl.Data {
	x := tabulate(n, func(int) float64 { return 10 * r.Float64() })
	y := tabulate(n, func(i int) float64 { return r.normal(math.Sin(x[i])+0.5*math.Cos(2.3*x[i]), 0.3) })
	return mcl.Data{"N": n, "x": x, "y": y}
}

func simulateHMM(r random, steps int) mcl.Data {
	guess, levels, state := []float64{-6, -3, 0, 3, 6}, []float64{-6.2, -2.7, 0.1, 2.8, 6.3}, 0
	y := tabulate(steps, func(int) float64 {
		if r.Float64() < 0.6 {
			state = r.IntN(len(levels))
		}
		return r.normal(levels[state], 0.8)
	})
	return mcl.Data{"K": len(levels), "T": steps, "guess": guess, "y": y}
}

func simulateDosing(r random, subjects int) mcl.Data {
	const ka, km, step = 1.2, 4.0, 1e-4
	times := []float64{0.25, 0.5, 1, 2, 4, 6, 9, 12}
	dose := tabulate(subjects, func(j int) float64 { return 4 + 3*float64(j%3) })
	level := tabulate(subjects, func(j int) []float64 {
		vmax, t, c := math.Exp(r.normal(0.2, 0.3)), 0.0, 0.0
		return tabulate(len(times), func(i int) float64 {
			for ; t < times[i]; t += step {
				c += step * (dose[j]*ka*math.Exp(-ka*t) - vmax*c/(km+c))
			}
			return c * math.Exp(r.normal(0, 0.1))
		})
	})
	return mcl.Data{"J": subjects, "T": len(times), "dose": dose, "times": times, "level": level}
}

func simulateLKJ(r random, k int) mcl.Data {
	n := 5 * k
	y, mu := r.predictors(n, k, 0.6), r.normals(k, 0, 2)
	tau := tabulate(k, func(int) float64 { return 0.5 + 1.5*r.Float64() })
	for _, row := range y {
		floats.Mul(row, tau)
		floats.Add(row, mu)
	}
	return mcl.Data{"N": n, "K": k, "Y": y}
}

func simulateGroups(r random, schools int) mcl.Data {
	n := 5 * schools
	a, beta := r.normals(schools, 1, 0.7), []float64{0.4, -0.3}
	school := tabulate(n, func(i int) int { return r.group(i, schools) + 1 })
	x := tabulate(n, func(int) []float64 { return []float64{float64(r.IntN(2)), float64(r.IntN(2))} })
	score := tabulate(n, func(i int) float64 { return r.normal(a[school[i]-1]+floats.Dot(x[i], beta), 1) })
	return mcl.Data{"N": n, "J": schools, "K": len(beta), "school": school, "X": x, "score": score}
}

// simulateIsing draws open chains of spins, in which each spin tends to follow the last.
func simulateIsing(r random, n int) mcl.Data {
	const spins = 8
	s := tabulate(n, func(int) []int {
		spin := 2*r.IntN(2) - 1
		return tabulate(spins, func(int) int {
			if r.Float64() < 0.3 {
				spin = -spin
			}
			return spin
		})
	})
	return mcl.Data{"s": s}
}
