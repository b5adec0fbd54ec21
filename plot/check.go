package plot

import (
	"fmt"

	"github.com/mcl-lang/mcl/posterior"
)

// Check is a predictive check: it draws the distribution of the observed values over those of the
// data sets that the model replicates. The draws hold the replicates, as elements of the named array.
func Check(replicated *posterior.Draws, name string, observed []float64) (*Figure, error) {
	columns, err := columnsOfArray(replicated, name)
	if err != nil {
		return nil, err
	}
	data := newSample(observed)
	if len(data.sorted) == 0 {
		return nil, fmt.Errorf("there are no observed values of %s to compare with", name)
	}
	var replicates []sample
	for _, row := range someRows(replicated, 200) {
		values := make([]float64, 0, len(columns))
		for k, j := range columns {
			if len(columns) != len(observed) || finite(observed[k]) { // like is compared with like
				values = append(values, row[j])
			}
		}
		replicates = append(replicates, newSample(values))
	}
	if data.discrete && data.whole() && replicates[0].whole() {
		return checkCounts(name, data, replicates), nil
	}
	data.discrete = false
	p := newDensityPanel(name, data)
	replicateStyle, dataStyle := line.style(paleBlue, 0.6), line.style(black, 1.6)
	// All are smoothed alike, over one range, which a few wild replicates may not stretch.
	var lows, highs []float64
	for _, r := range replicates {
		lows = append(lows, r.lo)
		highs = append(highs, r.hi)
	}
	data.lo = min(data.lo, newSample(lows).quantile(0.1))
	data.hi = max(data.hi, newSample(highs).quantile(0.9))
	for _, r := range thin(replicates, 40) {
		r.lo, r.hi = data.lo, data.hi
		p.add(replicateStyle, thin(r.density(data.bandwidth()), 80))
	}
	p.add(dataStyle, data.density(data.bandwidth()))
	legend := []legendEntry{{dataStyle, "observed"}, {replicateStyle, "replicated data sets"}}
	return grid([]*panel{p}, 1, 0, legend...), nil
}

// checkCounts compares the share of each whole number with its shares in the replicates.
func checkCounts(name string, data sample, replicates []sample) *Figure {
	p, span := newDensityPanel(name, data), data
	for _, r := range replicates {
		span.lo = min(span.lo, max(r.lo, data.lo-10))
		span.hi = max(span.hi, min(r.hi, data.hi+10))
	}
	edges := span.edges()
	shares := make([][]float64, len(edges)-1)
	for _, r := range replicates {
		for k, share := range r.shares(edges) {
			shares[k] = append(shares[k], share)
		}
	}
	var medians []xy
	var ranges [][]xy
	for k, x := range centres(edges) {
		s := newSample(shares[k])
		medians = append(medians, xy{x, s.quantile(0.5)})
		ranges = append(ranges, []xy{{x, s.quantile(0.05)}, {x, s.quantile(0.95)}})
	}
	observed := legendEntry{area.style(paleGrey, 0), "observed"}
	median := legendEntry{dots.style(blue, 2.2), "replicated: median"}
	interval := legendEntry{line.style(blue, 1.2), "90% interval"}
	p.y.label = "share of the observations"
	p.add(observed.style, data.bars()...)
	p.add(interval.style, ranges...)
	p.add(median.style, medians)
	return grid([]*panel{p}, 1, 0, observed, median, interval)
}
