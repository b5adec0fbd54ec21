package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/posterior"
)

// A result is one run of a sampler.
type result struct {
	usage
	draws   *posterior.Draws
	summary posterior.Summary // of the quantities that vary
}

func newResult(used usage, draws *posterior.Draws) (result, error) {
	summary, err := posterior.Summarize(context.Background(), draws, runtime.NumCPU())
	return result{used, draws, slices.DeleteFunc(summary, func(v posterior.Variable) bool { return v.Constant })}, err
}

func readDraws(path string, read func(name string, r io.Reader) (*posterior.Draws, error)) (*posterior.Draws, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return read(path, file)
}

// without leaves the elements of an array out of the summary.
func (r result) without(array string) result {
	r.summary = slices.DeleteFunc(r.summary, func(v posterior.Variable) bool {
		return strings.HasPrefix(v.Name, array+"[")
	})
	return r
}

func (r result) find(name string) int {
	return slices.IndexFunc(r.summary, func(v posterior.Variable) bool { return v.Name == name })
}

func (r result) leastESS() float64 {
	least := math.Inf(1)
	for _, v := range r.summary {
		least = min(least, v.ESSBulk)
	}
	return least
}

// tolerance is in standard errors, and high because thousands of figures are compared.
const tolerance = 5

// checkAgainst tests that the right share of each quantity's draws lies below three quantiles
// of the reference. Unlike a test of means, this holds for heavy tails too.
func (r result) checkAgainst(reference result) error {
	for _, got := range r.summary {
		at := reference.find(got.Name)
		if at < 0 {
			return fmt.Errorf("the reference lacks %s", got.Name)
		}
		want, column := reference.summary[at], r.draws.Column(got.Name)
		slices.Sort(column)
		noise := 1/min(got.ESSBulk, got.ESSTail) + 1/min(want.ESSBulk, want.ESSTail)
		for _, level := range []struct{ p, quantile float64 }{{0.05, want.Q5}, {0.5, want.Q50}, {0.95, want.Q95}} {
			below, _ := slices.BinarySearch(column, level.quantile)
			share := float64(below) / float64(len(column))
			// A share near 0 or 1 has a skewed error, but the arcsine of its root a normal one.
			if miss := 2 * (math.Asin(math.Sqrt(share)) -
				math.Asin(math.Sqrt(level.p))); !(math.Abs(miss) <= tolerance*math.Sqrt(noise)) {
				return fmt.Errorf(
					"the posteriors differ: %.3f of the draws of %s are below the reference's %g quantile",
					share, got.Name, level.p)
			}
		}
	}
	return nil
}
