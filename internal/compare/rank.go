package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Total is what the folds of a model add up to.
type Total struct {
	ELPD, SE, MCSE, PLOO float64
	// Diff is ELPD less that of the best model.
	Diff, SEDiff float64
	// MaxParetoK is NaN if no fold rests on weights.
	MaxParetoK float64
}

// Rank adds up the folds of each model, and sets them against those of the best.
func Rank(results []*Result) []Total {
	totals, best := make([]Total, len(results)), 0
	for i, r := range results {
		t := &totals[i]
		t.ELPD, t.SE = r.sum(func(_ int, e Estimate) float64 { return e.LeftOut })
		t.PLOO, _ = r.sum(func(_ int, e Estimate) float64 { return e.LeftIn - e.LeftOut })
		variance, _ := r.sum(func(k int, e Estimate) float64 { return r.Copies[k] * e.MCSE * e.MCSE })
		t.MCSE, t.MaxParetoK = math.Sqrt(variance), nan
		for _, e := range r.Folds {
			if e.ParetoK > t.MaxParetoK || math.IsNaN(t.MaxParetoK) {
				t.MaxParetoK = e.ParetoK
			}
		}
		if t.ELPD > totals[best].ELPD || math.IsNaN(totals[best].ELPD) {
			best = i
		}
	}
	for i, r := range results {
		if t := &totals[i]; i != best || math.IsNaN(t.ELPD) {
			theirs := results[best].Folds
			t.Diff, t.SEDiff = r.sum(func(k int, e Estimate) float64 { return e.LeftOut - theirs[k].LeftOut })
		}
	}
	return totals
}

// sum adds a number for each fold. Its standard error takes the folds for a sample.
func (r *Result) sum(of func(fold int, e Estimate) float64) (total, se float64) {
	x := make([]float64, len(r.Folds))
	for k, e := range r.Folds {
		x[k] = of(k, e)
	}
	return floats.Dot(x, r.Copies), math.Sqrt(floats.Sum(r.Copies) * stat.Variance(x, r.Copies))
}

// Odds say how a model's evidence stands to that of the best.
type Odds struct{ LogBayesFactor, SE, Probability float64 }

// RankEvidence takes log evidences and their errors, of models that are equally likely beforehand.
// Unless all are trusted the odds are NaN, since every share depends on the doubtful one, which may even be the best.
func RankEvidence(logEvidences, errors []float64, trusted bool) []Odds {
	if !trusted {
		return slices.Repeat([]Odds{{nan, nan, nan}}, len(logEvidences))
	}
	best, total := floats.MaxIdx(logEvidences), floats.LogSumExp(logEvidences)
	odds := make([]Odds, len(logEvidences))
	for i, x := range logEvidences {
		odds[i] = Odds{LogBayesFactor: x - logEvidences[best], Probability: math.Exp(x - total)}
		if i != best {
			odds[i].SE = math.Hypot(errors[i], errors[best])
		}
	}
	return odds
}
