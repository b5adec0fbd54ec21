package main

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcl-lang/mcl"
)

//go:embed cases
var caseFiles embed.FS

// A size is the work of a gradient, as a multiple of that for the case's smallest data.
type size int

const small, medium, large size = 1, 10, 100

// A benchCase is a posterior, written in cases/NAME.mcl and cases/NAME.stan.
type benchCase struct {
	name     string
	simulate func(r random, count int) mcl.Data
	unit     string
	counts   map[size]int // of the unit
	raced    size         // by default

	metric    string // the better one for Stan at that size, as the -metric flag finds
	radius    string // of Stan's random starts, where its default of 2 can leave a chain stuck
	auxiliary string // an array that only the Stan program has, whose ESS does not count
}

func counts(s, m, l int) map[size]int { return map[size]int{small: s, medium: m, large: l} }

// allCases lists the cases. The work of horseshoe is quadratic in its count, and that of gp and lkj cubic.
func allCases() []benchCase {
	return []benchCase{
		{name: "survival", simulate: simulateSurvival, unit: "rows", counts: counts(200, 2000, 20_000), raced: medium, metric: "dense_e"},
		{name: "ordinal", simulate: simulateOrdinal, unit: "rows", counts: counts(200, 2000, 20_000), raced: medium, metric: "dense_e"},
		{name: "splines", simulate: simulateSplines, unit: "rows", counts: counts(200, 2000, 20_000), raced: medium, metric: "dense_e"},
		{name: "horseshoe", simulate: simulateHorseshoe, unit: "predictors", counts: counts(16, 50, 160), raced: medium, metric: "diag_e", auxiliary: "z"},
		{name: "kalman", simulate: simulateKalman, unit: "steps", counts: counts(100, 1000, 10_000), raced: medium, metric: "dense_e"},
		{name: "gp", simulate: simulateGP, unit: "points", counts: counts(43, 93, 200), raced: large, metric: "dense_e"},
		{name: "hmm", simulate: simulateHMM, unit: "steps", counts: counts(50, 500, 5000), raced: medium, metric: "dense_e"},
		{name: "dosing", simulate: simulateDosing, unit: "subjects", counts: counts(3, 30, 300), raced: small, metric: "dense_e", radius: "0.5"},
		{name: "lkj", simulate: simulateLKJ, unit: "dimensions", counts: counts(11, 23, 50), raced: large, metric: "diag_e"},
		{name: "groups", simulate: simulateGroups, unit: "groups", counts: counts(100, 1000, 10_000), raced: large, metric: "diag_e"},
	}
}

func (c benchCase) String() string { return c.name }

func (c benchCase) source(extension string) []byte {
	return must(caseFiles.ReadFile("cases/" + c.name + extension))
}

// write saves model.mcl, model.stan and data.json in a folder of their own under parent, and returns it.
func (c benchCase) write(parent string, s size) (string, error) {
	folder := filepath.Join(parent, fmt.Sprintf("%s-%d", c.name, s))
	values := must(json.Marshal(c.simulate(newRandom(), c.counts[s])))
	return folder, errors.Join(
		os.MkdirAll(folder, 0o755),
		os.WriteFile(filepath.Join(folder, "model.mcl"), c.source(".mcl"), 0o644),
		os.WriteFile(filepath.Join(folder, "model.stan"), c.source(".stan"), 0o644),
		os.WriteFile(filepath.Join(folder, "data.json"), values, 0o644),
	)
}

// must is for calls whose arguments are all fixed in this program.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
