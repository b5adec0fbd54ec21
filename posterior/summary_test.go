package posterior

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// ar1 draws stationary chains of unit variance whose lag-one correlation is r.
func ar1(seed uint64, chains, length int, r float64) series {
	random := rand.New(rand.NewPCG(seed, 1))
	s := make(series, chains)
	for c := range s {
		x := random.NormFloat64()
		for range length {
			x = r*x + math.Sqrt(1-r*r)*random.NormFloat64()
			s[c] = append(s[c], x)
		}
	}
	return s
}

// drawsOf makes a table with the columns x[1], x[2]...
func drawsOf(columns ...series) *Draws {
	d := &Draws{Chains: make([][]float64, len(columns[0]))}
	for j := range columns {
		d.Names = append(d.Names, fmt.Sprintf("x[%d]", j+1))
	}
	for c, chain := range columns[0] {
		for i := range chain {
			for _, column := range columns {
				d.Chains[c] = append(d.Chains[c], column[c][i])
			}
		}
	}
	return d
}

func wideDraws(chains, length, width int, r float64) *Draws {
	columns := make([]series, width)
	for j := range columns {
		columns[j] = ar1(uint64(j), chains, length, r)
	}
	return drawsOf(columns...)
}

func (s series) variable() Variable { return drawsOf(s).Variable(0) }

func checkClose(t *testing.T, what string, got, want, relative float64) {
	t.Helper()
	agree := got == want || math.Abs(got-want) <= relative*math.Abs(want) || math.IsNaN(got) && math.IsNaN(want)
	if !agree {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func checkAgainstReference(t *testing.T, s series) {
	t.Helper()
	got, want := s.variable(), s.reference()
	if math.Abs(got.Mean-want.Mean) > 1e-10*want.SD {
		t.Errorf("mean = %v, want %v", got.Mean, want.Mean)
	}
	checkClose(t, "sd", got.SD, want.SD, 1e-10)
	checkClose(t, "q5", got.Q5, want.Q5, 1e-15)
	checkClose(t, "q50", got.Q50, want.Q50, 1e-15)
	checkClose(t, "q95", got.Q95, want.Q95, 1e-15)
	checkClose(t, "mcse", got.MCSEMean, want.MCSEMean, 1e-8)
	checkClose(t, "iat", got.IAT, want.IAT, 1e-8)
	checkClose(t, "bulk ESS", got.ESSBulk, want.ESSBulk, 1e-8)
	checkClose(t, "tail ESS", got.ESSTail, want.ESSTail, 1e-8)
	checkClose(t, "R-hat", got.RHat, want.RHat, 1e-8)
}

func TestAgreesWithReference(t *testing.T) {
	shapes := map[string]func(float64) float64{
		"normal":     func(x float64) float64 { return x },
		"heavy":      func(x float64) float64 { return math.Sinh(20 * x) },
		"count":      func(x float64) float64 { return math.Round(2 * x) },
		"binary":     func(x float64) float64 { return math.Copysign(1, x-0.2) },
		"zero spike": func(x float64) float64 { return max(x, 0) },
	}
	for name, shape := range shapes {
		for _, size := range [][2]int{{1, 60}, {3, 21}, {4, 128}, {4, 257}, {16, 300}} {
			for _, r := range []float64{-0.7, 0, 0.8} {
				t.Run(fmt.Sprint(name, size, r), func(t *testing.T) {
					checkAgainstReference(t, ar1(7, size[0], size[1], r).mapped(shape))
				})
			}
		}
	}
	t.Run("so slow that every series needs the transform", func(t *testing.T) {
		s := ar1(1, 2, 2*maxBitSetLags+401, 0.99)
		for i := range s[0] {
			s[0][i] += 10 * float64(i) / float64(len(s[0]))
		}
		checkAgainstReference(t, s)
	})
}

func TestSortOrdersAnyNumbers(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.Float64Range(1, 1+1e-13),
		rapid.SampledFrom([]float64{0, 5e-324, -math.MaxFloat64, math.MaxFloat64, math.Inf(1), math.Inf(-1)}))
	rapid.Check(t, func(t *rapid.T) {
		element := rapid.SampledFrom([]*rapid.Generator[float64]{number, rapid.Float64(),
			rapid.Float64Range(0, 1e-310)})
		x := rapid.SliceOfN(element.Draw(t, "kind"), 30, 400).Draw(t, "x")
		r := newRanking(newScoreTable(len(x)))
		r.sort(x)
		if !slices.Equal(r.sorted, series{x}.sorted()) {
			t.Fatalf("sorted to %v", r.sorted)
		}
		for i, e := range r.order {
			if x[e.position()] != r.sorted[i] {
				t.Fatalf("rank %d points to %v, not %v", i, x[e.position()], r.sorted[i])
			}
		}
	})
}

func TestAutoregressiveTime(t *testing.T) {
	for _, r := range []float64{-0.5, 0, 0.5, 0.9, 0.99} {
		const chains, length = 8, 50000
		v, tau := ar1(3, chains, length, r).variable(), (1+r)/(1-r)
		tolerance := 0.03 + 0.01*math.Sqrt(tau)
		checkClose(t, fmt.Sprint("iat at ", r), v.IAT, tau, tolerance)
		checkClose(t, fmt.Sprint("bulk ESS at ", r), v.ESSBulk, chains*length/tau, tolerance)
		checkClose(t, fmt.Sprint("mcse at ", r), v.MCSEMean, math.Sqrt(tau/(chains*length)), tolerance)
		checkClose(t, fmt.Sprint("R-hat at ", r), v.RHat, 1, 0.01)
	}
}

func TestRHatSeesDisagreement(t *testing.T) {
	for name, change := range map[string]func(i int, x float64) float64{
		"shifted":  func(_ int, x float64) float64 { return x + 1 },
		"rescaled": func(_ int, x float64) float64 { return 3 * x },
		"drifting": func(i int, x float64) float64 { return x + float64(i-500)/250 },
	} {
		s := ar1(5, 4, 1000, 0)
		for i, x := range s[0] {
			s[0][i] = change(i, x)
		}
		if got := s.variable().RHat; got < 1.05 {
			t.Errorf("one chain %s: R-hat = %v", name, got)
		}
	}
}

func TestExtremeScales(t *testing.T) {
	s := ar1(9, 4, 500, 0.3)
	unit := s.reference()
	for _, c := range []struct{ shift, scale float64 }{{1e9, 1}, {1e-9, 1e-12}, {0, 1e-200}, {1e200, 1e199},
		{0, 3e307}} {
		v := s.mapped(func(x float64) float64 { return c.shift + c.scale*x }).variable()
		checkClose(t, fmt.Sprint("mean ", c), (v.Mean-c.shift)/c.scale, unit.Mean, 1e-4)
		checkClose(t, fmt.Sprint("sd ", c), v.SD/c.scale, unit.SD, 1e-7)
		checkClose(t, fmt.Sprint("mcse ", c), v.MCSEMean/c.scale, unit.MCSEMean, 1e-7)
		checkClose(t, fmt.Sprint("bulk ESS ", c), v.ESSBulk, unit.ESSBulk, 1e-5)
	}
}

func TestNonFiniteDraws(t *testing.T) {
	s := ar1(2, 2, 100, 0)
	s[1][7] = 1e6
	finite := s.reference()
	s[1][7] = math.Inf(1)
	v := s.variable()
	checkClose(t, "mean", v.Mean, math.Inf(1), 0)
	checkClose(t, "sd", v.SD, math.NaN(), 0)
	checkClose(t, "bulk ESS", v.ESSBulk, finite.ESSBulk, 1e-9)
	checkClose(t, "R-hat", v.RHat, finite.RHat, 1e-9)
	s[0][3] = math.NaN()
	v = s.variable()
	for _, figure := range []float64{v.Mean, v.SD, v.Q50, v.ESSBulk, v.ESSTail, v.RHat} {
		checkClose(t, "a figure of NaN draws", figure, math.NaN(), 0)
	}
}

func TestShortAndOddChainsAreNotTrusted(t *testing.T) {
	number := rapid.SampledFrom([]float64{0, 1, -2.5, 1e308, -1e308, 5e-324, math.Inf(1), math.Inf(-1), math.NaN()})
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.IntRange(0, 16).Draw(t, "length")
		s := series(rapid.SliceOfN(rapid.SliceOfN(number, length, length), 1, 3).Draw(t, "chains"))
		summary, err := Summarize(context.Background(), drawsOf(s), 2)
		if err != nil {
			t.Fatal(err)
		}
		if faults := (Goal{400, 400, 1.01}).Faults(summary); (faults == nil) != summary[0].Constant {
			t.Fatalf("faults %q for\n%v", faults, summary)
		}
		if summary.String() == "" {
			t.Fatal("no table")
		}
	})
}

func TestSummarize(t *testing.T) {
	d := wideDraws(3, 101, 150, 0.5)
	d.Names[149] = "lp__"
	var want Summary
	for j := range 149 {
		want = append(want, d.Variable(j))
	}
	for _, threads := range []int{0, 1, 2, 64} {
		if got, err := Summarize(t.Context(), d, threads); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%d threads: the summary differs from that of single columns (error %v)", threads, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Summarize(ctx, d, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: error %v", err)
	}
	d.Chains[1] = d.Chains[1][150:]
	if _, err := Summarize(t.Context(), d, 2); err == nil {
		t.Error("unequal chains were accepted")
	}
}

// benchmarkLoads runs f on tables of typical shapes, and reports the time for each number in them.
func benchmarkLoads(b *testing.B, f func(*Draws) error) {
	for _, load := range []struct {
		length, width int
		r             float64
	}{{300, 8, 0.3}, {400, 800, 0.3}, {100000, 2, 0.99}} {
		b.Run(fmt.Sprintf("16x%dx%d", load.length, load.width), func(b *testing.B) {
			d := wideDraws(16, load.length, load.width, load.r)
			b.ReportAllocs()
			for b.Loop() {
				if err := f(d); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*16*load.length*load.width), "ns/value")
		})
	}
}

func BenchmarkSummarize(b *testing.B) {
	benchmarkLoads(b, func(d *Draws) error {
		_, err := Summarize(b.Context(), d, 1)
		return err
	})
}
