package vec

import (
	"math"
	"slices"
	"testing"
)

// eachLength gives test six misaligned slices between guards of NaN, and a copy of them to work out by hand.
func eachLength(t *testing.T, test func(s instructionSet, got, want [][]float64) (gotSums, wantSums []float64)) {
	eachSet(t, func(t *testing.T, s instructionSet) {
		r := seeded()
		for n := range 90 {
			for _, from := range []source{signed, special(100)} {
				memory := slices.Repeat([]float64{math.NaN()}, 6*(n+Lanes)+Lanes)
				expected := slices.Clone(memory)
				var got, want [][]float64
				for start := Lanes - 1; len(got) < 6; start += n + Lanes {
					got, want = append(got, memory[start:][:n]), append(want, expected[start:][:n])
					copy(memory[start:], draw(r, n, from))
				}
				copy(expected, memory)
				gotSums, wantSums := test(s, got, want)
				checkNear(t, n, gotSums, wantSums, 1e-13)
				checkNear(t, n, memory, expected, 1e-14)
			}
		}
	})
}

func TestDot(t *testing.T) {
	eachLength(t, func(s instructionSet, x, w [][]float64) (got, want []float64) {
		want = []float64{0}
		for i := range w[0] {
			want[0] += w[0][i] * w[1][i]
		}
		return []float64{s.dot(x[0], x[1])}, want
	})
}

func TestCombine(t *testing.T) {
	eachLength(t, func(s instructionSet, x, w [][]float64) (_, _ []float64) {
		s.combine(x[0], 2, x[1], -3, x[2])
		s.combine(x[3], 5, x[4], 7, x[3])
		for i := range w[0] {
			w[0][i], w[3][i] = 2*w[1][i]-3*w[2][i], 5*w[4][i]+7*w[3][i]
		}
		return nil, nil
	})
}

func TestMix(t *testing.T) {
	for _, into := range [][2]int{{3, 4}, {0, 1}, {2, 0}} {
		eachLength(t, func(s instructionSet, x, w [][]float64) (_, _ []float64) {
			u, v := into[0], into[1]
			s.mix(x[u], x[v], &[6]float64{1, 2, 3, -4, 5, -6}, x[0], x[1], x[2])
			for i := range w[0] {
				w[u][i], w[v][i] = w[0][i]+2*w[1][i]+3*w[2][i], -4*w[0][i]+5*w[1][i]-6*w[2][i]
			}
			return nil, nil
		})
	}
}

func TestKick(t *testing.T) {
	eachLength(t, func(s instructionSet, x, w [][]float64) (got, want []float64) {
		want = []float64{0}
		for i := range w[0] {
			w[0][i] += 2*w[1][i] - 3*w[2][i]
			want[0] += w[0][i] * w[0][i]
		}
		return []float64{s.kick(x[0], 2, x[1], -3, x[2])}, want
	})
}

func TestProject(t *testing.T) {
	eachLength(t, func(s instructionSet, x, w [][]float64) (got, want []float64) {
		want = []float64{0, 0}
		for j := range want {
			for i := range w[0] {
				want[j] += w[j][i] * (w[3][i] - w[2][i])
			}
		}
		onP, onQ := s.project(x[0], x[1], x[2], x[3])
		return []float64{onP, onQ}, want
	})
}

func TestInterleaveAndBack(t *testing.T) {
	eachSet(t, func(t *testing.T, s instructionSet) {
		r := seeded()
		for n := range 42 {
			var rows, back [Lanes][]float64
			blocks := draw(r, (n+2)*Lanes, signed)
			want := slices.Clone(blocks)
			for l := range rows {
				length := n - n%3/2*r.IntN(2) // ragged for every third n
				rows[l], back[l] = draw(r, length, signed), make([]float64, length, length+Lanes)
				for i, x := range rows[l] {
					want[(i+1)*Lanes+l] = x
				}
			}
			s.interleave(blocks[Lanes:][:n*Lanes], &rows)
			checkNear(t, n, blocks, want, 0)
			s.deinterleave(&back, blocks[Lanes:][:n*Lanes])
			for l, row := range back {
				checkNear(t, n, row[:cap(row)], append(rows[l], make([]float64, Lanes)...), 0)
			}
		}
	})
}

func TestShortSlicePanics(t *testing.T) {
	eachSet(t, func(t *testing.T, s instructionSet) {
		defer func() {
			if recover() == nil {
				t.Error("read past the end of a slice")
			}
		}()
		s.combine(make([]float64, 16), 1, make([]float64, 16), 1, make([]float64, 8))
	})
}
