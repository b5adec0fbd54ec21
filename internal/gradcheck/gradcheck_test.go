package gradcheck

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A term is a function of one coordinate, with the derivative that is claimed for it.
type term func(i int, x float64) (value, slope float64)

// sumOf returns the sum of a term over all coordinates, and counts its evaluations.
func sumOf(f term, cost float64, evaluations *int) Function {
	return Function{Cost: cost, Eval: func(x, value, gradient []float64) {
		*evaluations++
		clear(value)
		for at := range x {
			y, slope := f(at/vec.Lanes, x[at])
			value[at%vec.Lanes] += y
			gradient[at] = slope
		}
	}}
}

func checkAtRandom(t *testing.T, f term, dim int, cost float64, seed uint64) (result Result, evaluations int) {
	rng := rand.New(rand.NewPCG(seed, 1))
	x := make([]float64, dim)
	for i := range x {
		x[i] = 4*rng.Float64() - 2
	}
	result = Check(t.Context(), sumOf(f, cost, &evaluations), x, rng)
	return result, evaluations
}

// noise is a number from -1 to 1 that every bit of x changes.
func noise(x float64) float64 { return 2*rand.New(rand.NewPCG(math.Float64bits(x), 1)).Float64() - 1 }

var rightTerms = map[string]term{
	"smooth": func(_ int, x float64) (float64, float64) { return math.Exp(x), math.Exp(x) },
	"sharp":  func(_ int, x float64) (float64, float64) { return math.Sin(1e4 * x), 1e4 * math.Cos(1e4*x) },
	"gentle": func(_ int, x float64) (float64, float64) { return 1e-3 * x, 1e-3 },
	"mixed scales": func(i int, x float64) (float64, float64) {
		scale := math.Pow(10, float64(i%5))
		return scale * math.Exp(x), scale * math.Exp(x)
	},
	"kinks": func(_ int, x float64) (float64, float64) {
		return 3*x + math.Abs(math.Sin(10*x))/10, 3 + math.Copysign(1, math.Sin(10*x))*math.Cos(10*x)
	},
	"noisy":  func(_ int, x float64) (float64, float64) { return math.Exp(x) + 1e-8*noise(x), math.Exp(x) },
	"coarse": func(_ int, x float64) (float64, float64) { return (math.Exp(x) + 1e8) - 1e8, math.Exp(x) },
}

// The error of an adaptive solver is small, but has teeth whose slopes are not.
func solverLike(_ int, x float64) (float64, float64) {
	return math.Exp(x) + 1e-6*math.Mod(1e4*(x+10), 1), math.Exp(x)
}

const cheap, dear = 1, 1e9

func TestARightGradientPasses(t *testing.T) {
	pass := func(name string, f term) {
		for seed := range uint64(100) {
			for dim, cost := range map[int]float64{5: cheap, 50: dear} {
				if result, _ := checkAtRandom(t, f, dim, cost, seed); result.Error >= Tolerance {
					t.Errorf("%s, %d coordinates, seed %d: %+v", name, dim, seed, result)
				}
			}
		}
	}
	for name, f := range rightTerms {
		pass(name, f)
	}
	pass("solver", solverLike)
	pass("very noisy", func(_ int, x float64) (float64, float64) { return x + 1e-3*noise(x), 1 })
}

func TestOneWrongCoordinateIsFound(t *testing.T) {
	for name, f := range rightTerms {
		for seed := range uint64(20) {
			for dim, cost := range map[int]float64{5: cheap, 100: dear} {
				for _, factor := range []float64{1.05, 0, -1} {
					wrong := int(seed*37) % dim
					result, _ := checkAtRandom(t, func(i int, x float64) (float64, float64) {
						y, slope := f(i, x)
						if i == wrong {
							slope *= factor
						}
						return y, slope
					}, dim, cost, seed)
					if result.Error < Tolerance || result.Coordinate != wrong {
						t.Errorf("%s, seed %d: derivative %d of %d times %v gives %+v",
							name, seed, wrong, dim, factor, result)
					}
				}
			}
		}
	}
}

func TestTheWorkDoesNotGrowWithTheCoordinates(t *testing.T) {
	result, evaluations := checkAtRandom(t, rightTerms["smooth"], 20_000, dear, 1)
	if result.Checked != 20_000 || result.Error != 0 || evaluations > 5 {
		t.Errorf("%+v after %d evaluations", result, evaluations)
	}
}

func TestAKinkAtThePointPassesAndAJumpDoesNot(t *testing.T) {
	at := func(f term) Result { return Check(t.Context(), sumOf(f, cheap, new(int)), []float64{0}, nil) }
	for _, slope := range []float64{0, 0.5, 1} {
		if result := at(func(_ int, x float64) (float64, float64) { return max(x, 0), slope }); result.Error != 0 {
			t.Errorf("a kink with the slope %v gives %+v", slope, result)
		}
	}
	jump := at(func(_ int, x float64) (float64, float64) { return x + math.Copysign(1, x), 1 })
	if jump.Error < Tolerance {
		t.Errorf("a jump gives %+v", jump)
	}
}
