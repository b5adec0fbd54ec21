package main

import (
	"embed"
	"strconv"

	"github.com/mcl-lang/mcl"
)

//go:embed cases
var caseFiles embed.FS

// A size is the work of a gradient, as a multiple of that for the case's smallest data.
type size int

const small, medium, large size = 1, 10, 100

func allSizes() []size { return []size{small, medium, large} }

func (s size) String() string { return strconv.Itoa(int(s)) }

// A benchCase is a posterior, written in cases/NAME.mcl, with simulated data at each size.
type benchCase struct {
	name     string
	simulate func(r random, count int) mcl.Data
	unit     string
	counts   map[size]int // of the unit
	scanned  string       // a parameter for which 0.5 to 1.5 are valid values
	twin     *twin
}

// A twin is the same posterior in cases/NAME.stan.
type twin struct {
	size      size   // to race at by default
	metric    string // dense_e but for models with many parameters; the -metric flag tries the other
	radius    string // of the random starts, where Stan's default of 2 can leave a chain stuck
	auxiliary string // an array that only the Stan program has, whose ESS does not count
}

// allCases lists the cases. The work of horseshoe is quadratic in its count, since it has two rows
// for each predictor. That of gp is cubic, and so is that of lkj, with five rows for each dimension.
func allCases() []benchCase {
	counts := func(s, m, l int) map[size]int { return map[size]int{small: s, medium: m, large: l} }
	return []benchCase{
		{
			"survival", simulateSurvival, "rows", counts(200, 2000, 20_000), "shape",
			&twin{size: medium, metric: "dense_e"},
		},
		{
			"ordinal", simulateOrdinal, "rows", counts(200, 2000, 20_000), "beta[1]",
			&twin{size: medium, metric: "dense_e"},
		},
		{"splines", simulateSplines, "rows", counts(200, 2000, 20_000), "tau", &twin{size: medium, metric: "dense_e"}},
		{
			"horseshoe", simulateHorseshoe, "predictors", counts(16, 50, 160), "sigma",
			&twin{size: medium, metric: "diag_e", auxiliary: "z"},
		},
		{"kalman", simulateKalman, "steps", counts(100, 1000, 10_000), "sigma", &twin{size: medium, metric: "dense_e"}},
		{"gp", simulateGP, "points", counts(43, 93, 200), "reach", &twin{size: large, metric: "dense_e"}},
		{"hmm", simulateHMM, "steps", counts(50, 500, 5000), "sigma", &twin{size: medium, metric: "dense_e"}},
		{
			"dosing", simulateDosing, "subjects", counts(3, 30, 300), "ka",
			&twin{size: small, metric: "dense_e", radius: "0.5"},
		},
		{
			"lkj", simulateLKJ, "dimensions", counts(11, 23, 50), "tau[1]",
			&twin{size: large, metric: "diag_e", radius: "0.1"},
		},
		{"groups", simulateGroups, "groups", counts(100, 1000, 10_000), "sigma", &twin{size: large, metric: "diag_e"}},
		{"ising", simulateIsing, "rows", counts(1000, 10_000, 100_000), "h[1]", nil},
	}
}

func (c benchCase) String() string { return c.name }

func (c benchCase) source(extension string) []byte {
	return must(caseFiles.ReadFile("cases/" + c.name + extension))
}

// must is for calls whose arguments are all fixed in this program.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
