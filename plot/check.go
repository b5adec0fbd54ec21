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
	seen := newSample(observed)
	if len(seen.sorted) == 0 {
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
	if seen.discrete && seen.whole() && replicates[0].whole() {
		return checkCounts(name, seen, replicates), nil
	}
	seen.discrete = false
	p, theirs, ours := newDensityPanel(name, seen), line.in(paleBlue, 0.6), line.in(ink, 1.6)
	// All are smoothed alike, over one range, which a few wild replicates may not stretch.
	var los, his []float64
	for _, r := range replicates {
		los, his = append(los, r.lo), append(his, r.hi)
	}
	seen.lo, seen.hi = min(seen.lo, newSample(los).quantile(0.1)), max(seen.hi, newSample(his).quantile(0.9))
	for _, r := range thin(replicates, 40) {
		r.lo, r.hi = seen.lo, seen.hi
		p.add(theirs, thin(r.density(seen.bandwidth()), 80))
	}
	p.add(ours, seen.density(seen.bandwidth()))
	return grid([]*panel{p}, 1, 0, key{ours, "observed"}, key{theirs, "replicated data sets"}), nil
}

func checkCounts(name string, seen sample, replicates []sample) *Figure {
	p, span := newDensityPanel(name, seen), seen
	for _, r := range replicates {
		span.lo, span.hi = min(span.lo, max(r.lo, seen.lo-10)), max(span.hi, min(r.hi, seen.hi+10))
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
		medians, ranges = append(medians, xy{x, s.quantile(0.5)}), append(ranges, []xy{{x, s.quantile(0.05)}, {x, s.quantile(0.95)}})
	}
	legend := []key{{area.in(paleGrey, 0), "observed"}, {dots.in(blue, 2.2), "replicated: median"}, {line.in(blue, 1.2), "90% interval"}}
	p.y.label = "share of the observations"
	p.add(legend[0].style, seen.bars()...)
	p.add(legend[2].style, ranges...)
	p.add(legend[1].style, medians)
	return grid([]*panel{p}, 1, 0, legend...)
}
