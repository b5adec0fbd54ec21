package stdlib

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

// someMoves returns n different transition matrices of 3 states.
func someMoves(n int) ad.Value { return logSoftmax(wavy(n, 3, 3).Scale(2)).Exp() }

func TestHMMAgainstEveryPath(t *testing.T) {
	start, means, rates := fs{0.2, 0.5, 0.3}, fs{-1, 0, 2}, fs{1, 6, 3}
	rows := ms{{0.3, 2}, {math.NaN(), 7}, {1.9, math.NaN()}, {math.NaN(), math.NaN()}, {-0.8, 0}}
	var normals, counts []*Dist
	for k := range 3 {
		normals = append(normals, distOf(t, "normal", means[k], 1))
		counts = append(counts, distOf(t, "poisson", rates[k]))
	}
	for steps := 1; steps <= len(rows); steps++ {
		for _, moves := range []Arg{
			byName("transition", someMoves(1).Row(0)),
			byName("transition", ms{{0.7, 0.3, 0}, {0, 0.6, 0.4}, {0, 0, 1}}),
			byName("transitions", someMoves(steps)), byName("transitions", someMoves(steps-1)),
		} {
			total, most, best, marginals := 0.0, 0.0, fs(nil), make(fs, 3*steps)
			paths, chances := allOutcomes(steps, 0, 1, 2), moves.Array.Floats()
			masses := map[string]float64{}
			for path := range slices.Chunk(paths.Floats(), steps) {
				mass := start[int(path[0])]
				for i, state := range path {
					k := int(state)
					if i > 0 {
						mass *= chances[((i-1)*9+int(path[i-1])*3+k)%len(chances)]
					}
					if y := rows[i][0]; !math.IsNaN(y) {
						mass *= math.Exp(-(y-means[k])*(y-means[k])/2) / math.Sqrt(2*math.Pi)
					}
					if y := rows[i][1]; !math.IsNaN(y) {
						mass *= math.Exp(-rates[k]) * math.Pow(rates[k], y) / math.Gamma(y+1)
					}
				}
				for i, state := range path {
					marginals[3*i+int(state)] += mass
				}
				total, masses[fmt.Sprint(path)] = total+mass, mass
				if mass > most {
					most, best = mass, path
				}
			}
			what, y := fmt.Sprint(moves.Name, moves.Array.Shape(), steps), rows[:steps]
			d := distOf(t, "hmm", start, moves, normals, counts)
			checkNear(t, what, ask(t, "pdf", d, y).Floats(), fs{total}, 1e-13)
			checkNear(t, what, ask(t, "viterbi", d, y).Shift(-1).Floats(), best, 0)
			checkNear(t, what, ask(t, "state_probs", d, y).Scale(total).Floats(), marginals, 1e-12)
			if steps != 3 {
				continue
			}
			const n = 4000
			copies := argOf(y).Array.Broadcast(n, steps, 2)
			drawn, err := tryCall(Env{Noise: uniformNoise(nil)}, "draw_states", d, copies)
			if err != nil {
				t.Fatal(err)
			}
			seen := map[string]float64{}
			for path := range slices.Chunk(drawn.Array.Shift(-1).Floats(), steps) {
				seen[fmt.Sprint(path)]++
			}
			for path, mass := range masses {
				if want := n * mass / total; math.Abs(seen[path]-want) > 5*math.Sqrt(want)+math.Ceil(mass) {
					t.Errorf("%s: the path %s is drawn %v times, want about %v", what, path, seen[path], want)
				}
			}
		}
	}
}

func TestHMMWithTransitionsInTime(t *testing.T) {
	start, y := fs{0.2, 0.5, 0.3}, ms{{0.3, 2}, {math.NaN(), 7}, {1.9, 1}, {0, 4}}
	each := func(name string, x ad.Value, rest ...any) (parts []*Dist) {
		for k := range 3 {
			parts = append(parts, distOf(t, name, append([]any{x.Row(k)}, rest...)...))
		}
		return parts
	}
	for _, name := range []string{"logpdf", "state_probs"} {
		f := func(x ...ad.Value) ad.Value {
			moves := byName("transitions", logSoftmax(x[0]).Exp())
			return ask(t, name, distOf(t, "hmm", start, moves, each("normal", x[1], 1), each("poisson", x[2])), y)
		}
		checkDerivatives(t, f, wavy(3, 3, 3), wavy(3), ad.Vector(1, 6, 3))
		checkWide(t, name, f, wavy(3, 3, 3), wavy(3), ad.Vector(1, 6, 3))
	}
	coins := each("bernoulli", ad.Vector(0.1, 0.9, 0.4))
	checkEnumerated(t, distOf(t, "hmm", start, byName("transitions", someMoves(3)), coins), allOutcomes(4, 0, 1))
	others := each("bernoulli", ad.Vector(1, 0, 0.5))
	pairs := distOf(t, "hmm", start, byName("transitions", someMoves(1)), coins, others)
	outcomes := allOutcomes(4, 0, 1)
	drawn, _ := pairs.Draw(uniformNoise(nil), []int{manyDraws, 2, 2})
	products := func(x ad.Value) ad.Value { return joinLast(x, firstOf(x, 3).Mul(restOf(x, 1))) }
	checkMeans(t, "pairs", products(drawn.Reshape(manyDraws, 4)),
		ask(t, "pdf", pairs, outcomes.Reshape(16, 2, 2)).MatMul(products(outcomes)).Floats()...)

	// Each series may have its own matrices.
	both, flips := someMoves(6).Reshape(2, 3, 3, 3), ms{{0, 1, 1, 0}, {1, 1, 0, 0}}
	for _, name := range []string{"logpdf", "viterbi", "state_probs"} {
		all := ask(t, name, distOf(t, "hmm", start, byName("transitions", both), coins), flips)
		for i, row := range flips {
			one := ask(t, name, distOf(t, "hmm", start, byName("transitions", both.Row(i)), coins), row)
			checkNear(t, name, all.Row(i).Floats(), one.Floats(), 1e-13)
		}
	}
	for want, u := range map[string]use{
		"shapes differ":    useOf("logpdf", pairs, ms{{0, 1}, {0, 1}, {0, 1}}),
		"probability of 0": useOf("viterbi", pairs, ms{{0, 1}, {0, 2}}),
		"be an hmm":        useOf("state_probs", coins[0], fs{0}),
		"for each step":    useOf("hmm", start, byName("transitions", someMoves(1).Row(0)), coins),
	} {
		if _, err := tryCall(Env{}, u.name, u.args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", u, err, want)
		}
	}
}
