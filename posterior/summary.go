package posterior

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/vec"
)

// Variable summarises one saved element. The diagnostics are those of Vehtari, Gelman, Simpson,
// Carpenter and Bürkner (2021), "Rank-normalization, folding, and localization". A figure that
// is undefined is NaN, and one NaN draw makes them all so.
type Variable struct {
	Name         string
	Mean, SD     float64
	Q5, Q50, Q95 float64 // quantiles, interpolated as by R and NumPy
	// Lo and Hi bound the central interval that has a mass of Level.
	Lo, Hi, Level float64
	MCSEMean      float64 // Monte Carlo standard error of Mean
	ESSBulk       float64 // effective sample size of the ranks
	ESSTail       float64 // the smaller effective sample size of Q5 and Q95
	RHat          float64 // the larger split R-hat of the ranks and the folded ranks; +Inf for stuck chains
	IAT           float64 // integrated autocorrelation time of the values, in draws
	Constant      bool    // there are several draws, and all are equal
	Tail          Tail    // whether Mean, SD and MCSEMean estimate anything
	// Turn is a line, unless the draws are of an angle and straddle the ends of its range. All figures are then those
	// of the draws wrapped into Turn, which has their circular mean in its middle. Mean is within the declared range.
	Turn Circle
	// Categories has each value that occurs, in order, if the draws are whole numbers of at most 1000 kinds.
	Categories []Category
}

// undescribed returns a variable of which no figure is known.
func undescribed(name string) Variable {
	nan := math.NaN()
	return Variable{
		Name: name, Mean: nan, SD: nan, Q5: nan, Q50: nan, Q95: nan, Lo: nan, Hi: nan, Level: DefaultLevel,
		MCSEMean: nan, ESSBulk: nan, ESSTail: nan, RHat: nan, IAT: nan,
	}
}

// Summary describes the saved elements, in the order of their columns.
type Summary []Variable

// Summarize describes every column of d but the sampler's own, on up to the given number of
// threads. The result does not depend on that number.
func Summarize(ctx context.Context, d *Draws, threads int) (Summary, error) {
	if err := d.checkShape(); err != nil {
		return nil, err
	}
	columns := make([]int, 0, len(d.Names))
	for j, name := range d.Names {
		if !isSamplerColumn(name) {
			columns = append(columns, j)
		}
	}
	summary := make(Summary, len(columns))
	total := len(d.Chains) * d.Len()
	scores, circles := newScoreTable(total), d.circles()
	// Eight columns share a cache line, so wide tables are read eight at a time. Narrow ones are
	// not worth the larger buffer.
	batch := min(max(len(columns)/16, 1), 8)
	var claimed atomic.Int64
	fault.Parallel(min(threads, len(columns)/batch), func(int) {
		a := newAnalyzer(d, scores)
		values := make([]float64, batch*total)
		for ctx.Err() == nil {
			first := int(claimed.Add(int64(batch))) - batch
			if first >= len(columns) {
				return
			}
			mine := columns[first:min(first+batch, len(columns))]
			d.gather(values, mine)
			for k, column := range mine {
				summary[first+k] = a.describe(d.Names[column], circles[column], values[k*total:][:total])
			}
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if worth := d.Column(WorthColumn); len(worth) > 0 {
		summary.limitESS(floats.Sum(worth))
	}
	return summary, nil
}

// WorthColumn holds, for resampled draws, the number of independent draws that each row is worth.
const WorthColumn = "worth__"

// limitESS is for rows that repeat in a random order, which autocorrelations do not reveal.
func (s Summary) limitESS(most float64) {
	for i := range s {
		v := &s[i]
		v.ESSBulk, v.ESSTail = min(v.ESSBulk, most), min(v.ESSTail, most)
		v.MCSEMean = max(v.MCSEMean, v.SD/math.Sqrt(most))
	}
}

// Variable describes the column with the given index in Names, exactly as Summarize would.
func (d *Draws) Variable(column int) Variable {
	values := make([]float64, len(d.Chains)*d.Len())
	d.gather(values, []int{column})
	return newAnalyzer(d, newScoreTable(len(values))).describe(d.Names[column], d.circles()[column], values)
}

// An analyzer describes one column after another, in buffers that it reuses.
type analyzer struct {
	ranking
	halves
}

func newAnalyzer(d *Draws, scores scoreTable) *analyzer {
	return &analyzer{newRanking(scores), newHalves(len(d.Chains), d.Len())}
}

// describe summarises x, which holds chain after chain, and overwrites it.
func (a *analyzer) describe(name string, circle Circle, x []float64) Variable {
	v := undescribed(name)
	v.Turn = circle.unwrap(x)
	if len(x) == 0 || !a.sort(x) {
		return v
	}
	v.Q5, v.Q50, v.Q95 = a.quantile(0.05), a.quantile(0.5), a.quantile(0.95)
	v.Lo, v.Hi = v.Q5, v.Q95
	v.Categories = a.categories()
	least, greatest := a.sorted[0], a.sorted[len(x)-1]
	if least == greatest {
		v.Mean = least
		if len(x) > 1 {
			v.SD, v.Constant = 0, true
		}
		return v
	}
	if math.IsInf(least, 0) || math.IsInf(greatest, 0) {
		v.Mean = least + greatest // the ranks below still make sense
	} else {
		v.Mean, v.SD = standardize(x, v.Q50, greatest/2-least/2)
		v.IAT = a.autocorrelationTime(x, a.center(x))
		v.MCSEMean = v.SD * math.Sqrt(v.IAT/a.size())
	}

	a.normalScores(x)
	bulk := a.center(x)
	v.ESSBulk = a.size() / a.autocorrelationTime(x, bulk)
	v.RHat = bulk.rHat()
	if !math.IsInf(v.Q50, 0) && !math.IsNaN(v.Q50) {
		a.foldedScores(x, v.Q50)
		v.RHat = maxDefined(v.RHat, a.center(x).rHat())
	}

	// An event and its complement have the same autocorrelations, so take the rarer of the two.
	lower, upper := a.order[:a.countUpTo(v.Q5)], a.order[a.countUpTo(v.Q95):]
	v.ESSTail = a.size() / maxDefined(a.eventTime(lower, x), a.eventTime(upper, x))
	v.Tail = a.tail(v, x)
	return v
}

// standardize returns the mean and standard deviation of x, and leaves x measured from its median
// in units near halfRange. The shift keeps the digits of 1e9 ± 1; the unit, an exact power of
// two, keeps the squares of 1e-200 and 1e200 in range.
func standardize(x []float64, median, halfRange float64) (mean, sd float64) {
	_, exponent := math.Frexp(max(halfRange, 0x1p-1000))
	scale := math.Ldexp(1, -exponent)
	floats.Scale(scale, x)
	floats.AddConst(-median*scale, x)
	n := float64(len(x))
	offset := sum(x) / n
	// The mean lies within one standard deviation of the median, so this cancels one bit at most.
	variance := (vec.Dot(x, x) - n*offset*offset) / (n - 1)
	return (median*scale + offset) / scale, math.Sqrt(variance) / scale
}

// maxDefined is the larger of a and b, leaving out a NaN.
func maxDefined(a, b float64) float64 {
	if b > a || math.IsNaN(a) {
		return b
	}
	return a
}

// where returns the variables for which keep is true.
func (s Summary) where(keep func(Variable) bool) Summary {
	return slices.DeleteFunc(slices.Clone(s), func(v Variable) bool { return !keep(v) })
}
