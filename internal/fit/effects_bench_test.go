package fit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func nestedGroups(n int, rng *rand.Rand) (string, mcl.Data) {
	var y, outer, inner []float64
	for a := range n / 10 {
		level := 0.5 * rng.NormFloat64()
		for b := range 9 {
			own := level + 0.4*rng.NormFloat64()
			for range 2 {
				y = append(y, own+0.5*rng.NormFloat64())
				outer, inner = append(outer, float64(a+1)), append(inner, float64(9*a+b+1))
			}
		}
	}
	return `data { y: real[N]; a: int[N]; b: int[N] }
		prior {
			m: real; s: positive; r: positive; e: positive
			_u: real[max(a)] ~ normal(0, s); _v: real[max(b)] ~ normal(0, r)
		}
		likelihood { y ~ normal(m + _u[a] + _v[b], e) }`, mcl.Data{"y": y, "a": outer, "b": inner}
}

func noisyWalk(n int, rng *rand.Rand) (string, mcl.Data) {
	y, level := make([]float64, n), 0.0
	for t := range y {
		level += 0.3 * rng.NormFloat64()
		y[t] = level + 0.5*rng.NormFloat64()
	}
	return `data { y: real[T] }
		prior { s: positive; e: positive; _x: real[T]; _x[1] ~ flat(); _x[2:] ~ normal(_x[:T - 1], s) }
		likelihood { y ~ normal(_x, e) }`, mcl.Data{"y": y}
}

func squareMap(n int, rng *rand.Rand) (string, mcl.Data) {
	side := int(math.Sqrt(float64(n)))
	var y, from, to []float64
	for area := range side * side {
		row, col := area/side, area%side
		y = append(y, (math.Sin(float64(row)/3)+math.Cos(float64(col)/4))/2+0.4*rng.NormFloat64())
		if row > 0 {
			from, to = append(from, float64(area+1)), append(to, float64(area+1-side))
		}
		if col > 0 {
			from, to = append(from, float64(area+1)), append(to, float64(area))
		}
	}
	return `data { y: real[N]; from: int[E]; to: int[E] }
		prior { m: real; s: positive; e: positive; _u ~ icar(from, to) }
		likelihood { y ~ normal(m + s * _u, e) }`, mcl.Data{"y": y, "from": from, "to": to}
}

func BenchmarkEffects(b *testing.B) {
	for _, c := range []struct {
		name     string
		simulate func(n int, rng *rand.Rand) (string, mcl.Data)
		most     int
	}{{"nested", nestedGroups, 1e6}, {"walk", noisyWalk, 1e6}, {"map", squareMap, 1e5}} {
		for n := 1000; n <= c.most; n *= 10 {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				source, data := c.simulate(n, rand.New(rand.NewPCG(1, 1)))
				for b.Loop() {
					Must(ProblemOf(b, source, data).Fit(b.Context(), mcl.FitOptions{Seed: 1}))
				}
			})
		}
	}
}
