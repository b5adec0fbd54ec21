package data

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestNumbersRoundAsStrconvDoes(t *testing.T) {
	texts := []string{
		"0", "-0", "+1", ".5", "5.", "1e22", "1E-400", "4.9e-324", "1.7976931348623157e308",
		"9007199254740993", "9007199254740995", "4503599627370496.5", "4503599627370497.5", "4503599627370496.501",
		"9999999999999999999", ".9999999999999999999", "18446744073709551616", "0.000000000000000000000001",
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		digits := strconv.FormatUint(r.Uint64()>>r.IntN(20), 10)
		point := r.IntN(len(digits) + 1)
		texts = append(texts, digits[:point]+"."+digits[point:],
			strconv.FormatFloat(r.NormFloat64(), 'g', r.IntN(19)-1, 64))
	}
	for _, text := range texts {
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := parseNumber([]byte(text), '.'); !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s: got %v, %v, want %v", text, got, ok, want)
		}
	}
}

func TestNotNumbers(t *testing.T) {
	for _, text := range []string{
		"", "-", ".", "1e", "1e+", "--1", "0x10", "1_000", "1.2.3", "12,34,567", "1 2", "1,234,5", "2024-01-02",
	} {
		if s, ok := spell([]byte(text)); ok {
			t.Errorf("%q read as %v", text, s.value)
		}
	}
}
