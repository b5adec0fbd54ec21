package posterior

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"
)

// A scoreTable holds the normal score of each rank, counted from 0 (Blom 1958). It depends only
// on the number of draws, so all columns share one.
type scoreTable []float64

func newScoreTable(n int) scoreTable {
	table := make(scoreTable, n)
	for rank := range n / 2 {
		z := table.compute(float64(rank))
		table[rank], table[n-1-rank] = z, -z
	}
	return table
}

func (t scoreTable) compute(rank float64) float64 {
	return math.Sqrt2 * math.Erfinv(2*(rank+0.625)/(float64(len(t))+0.25)-1)
}

// tied returns the score shared by the ranks from first to last: that of their average.
func (t scoreTable) tied(first, last int) float64 {
	if (first+last)%2 == 0 {
		return t[(first+last)/2]
	}
	return t.compute(float64(first+last) / 2)
}

// An entry packs a sorting key above the position of a draw in its column.
type entry uint64

const (
	positionBits = 40
	maxDigitBits = 11 // a key has two digits
)

func (e entry) position() int { return int(e & (1<<positionBits - 1)) }
func (e entry) key() uint32   { return uint32(e >> positionBits) }

// A ranking puts a column in order, once, and reads quantiles and ranks from that order.
type ranking struct {
	scores scoreTable
	order  []entry   // the draws from least to greatest
	sorted []float64 // their values
	spare  []entry
}

func newRanking(scores scoreTable) ranking {
	n := len(scores)
	return ranking{scores, make([]entry, n), make([]float64, n), make([]entry, n)}
}

// sort ranks x, or reports false if x holds a NaN.
func (r *ranking) sort(x []float64) bool {
	order := r.order[:len(x)]
	for i, value := range x {
		if math.IsNaN(value) {
			return false
		}
		order[i] = entry(i)
	}
	copy(r.sorted, x)
	r.sortRange(x, 0, len(x))
	return true
}

// sortRange sorts order[from:to], and sorted[from:to] with it. Each value gets a key from its place
// between the least and the greatest. Keys far outnumber values, so after a radix sort few values
// share one. Those that do are sorted in turn, between their own extremes.
func (r *ranking) sortRange(x []float64, from, to int) {
	order, sorted := r.order[from:to], r.sorted[from:to]
	if len(order) <= 24 {
		insertionSort(order, sorted)
		return
	}
	least, greatest := extremes(sorted)
	if least == greatest {
		return
	}
	digitBits := min(bits.Len(uint(len(order)))-1, maxDigitBits)
	scale := float64(int(1)<<(2*digitBits)-1) / (greatest - least)
	keyed := scale > 0 && !math.IsInf(scale, 0)
	if keyed {
		radixSort(order, r.spare[from:to], sorted, least, scale, uint(digitBits))
	} else {
		slices.SortFunc(order, func(a, b entry) int { return cmp.Compare(x[a.position()], x[b.position()]) })
	}
	for i, e := range order {
		sorted[i] = x[e.position()]
	}
	for i := 1; keyed && i < len(order); i++ {
		if key := order[i].key(); key == order[i-1].key() {
			first := i - 1
			for i < len(order) && order[i].key() == key {
				i++
			}
			r.sortRange(x, from+first, from+i)
		}
	}
}

// radixSort gives each entry the key (value - least) * scale and sorts by its two digits.
func radixSort(order, spare []entry, values []float64, least, scale float64, digitBits uint) {
	const tableMask = 1<<maxDigitBits - 1 // spares the bounds checks
	var low, high [tableMask + 1]int
	digitBits &= 31
	lowMask := uint32(1<<digitBits-1) & tableMask
	for i, value := range values[:len(order)] {
		key := uint32(int32((value - least) * scale))
		order[i] = entry(key)<<positionBits | entry(order[i].position())
		low[key&lowMask]++
		high[key>>digitBits&tableMask]++
	}
	lowStart, highStart := 0, 0
	for digit := range lowMask + 1 {
		low[digit], lowStart = lowStart, lowStart+low[digit]
		high[digit], highStart = highStart, highStart+high[digit]
	}
	for _, e := range order {
		next := &low[e.key()&lowMask]
		spare[*next] = e
		*next++
	}
	for _, e := range spare {
		next := &high[e.key()>>digitBits&tableMask]
		order[*next] = e
		*next++
	}
}

func insertionSort(order []entry, values []float64) {
	for i := 1; i < len(values); i++ {
		for j := i; j > 0 && values[j] < values[j-1]; j-- {
			values[j], values[j-1] = values[j-1], values[j]
			order[j], order[j-1] = order[j-1], order[j]
		}
	}
}

// extremes uses branches, which are rarely taken; min and max would spend longer minding NaN.
func extremes(x []float64) (least, greatest float64) {
	least, greatest = x[0], x[0]
	for _, value := range x {
		if value < least {
			least = value
		} else if value > greatest {
			greatest = value
		}
	}
	return least, greatest
}

// quantile is definition 7 of Hyndman and Fan (1996).
func (r *ranking) quantile(p float64) float64 {
	whole, fraction := math.Modf(p * float64(len(r.sorted)-1))
	around := r.sorted[int(whole):]
	if fraction == 0 || around[0] == around[1] {
		return around[0]
	}
	return (1-fraction)*around[0] + fraction*around[1]
}

func (r *ranking) countUpTo(limit float64) int {
	return sort.Search(len(r.sorted), func(i int) bool { return r.sorted[i] > limit })
}

// normalScores sets z, in the order of the draws, to the scores of their ranks.
func (r *ranking) normalScores(z []float64) {
	order, sorted, scores := r.order, r.sorted, r.scores
	for first := 0; first < len(sorted); first++ {
		last := first
		for last+1 < len(sorted) && sorted[last+1] == sorted[first] {
			last++
		}
		if last == first {
			z[order[first].position()] = scores[first]
		} else {
			assign(z, order[first:last+1], scores.tied(first, last))
			first = last
		}
	}
}

// foldedScores is normalScores for the distances from the median. Those fall and then rise along
// the sorted draws, so the farthest draw left is always at one of the two ends: no sort is needed.
func (r *ranking) foldedScores(z []float64, median float64) {
	order, distance, scores := r.order, r.spare, r.scores
	for i, value := range r.sorted {
		distance[i] = entry(math.Float64bits(math.Abs(value - median))) // ordered as the distances are
	}
	for left, right := 0, len(order)-1; left <= right; {
		a, b, rank := distance[left], distance[right], right-left
		if a != b && a != distance[left+1] && b != distance[right-1] {
			// Either end is as likely as the other, so choose by arithmetic and not by a branch.
			fromLeft := int((b - a) >> 63)
			z[order[right-fromLeft*rank].position()] = scores[rank]
			left, right = left+fromLeft, right+fromLeft-1
			continue
		}
		oldLeft, oldRight, farthest := left, right, max(a, b)
		for left <= right && distance[left] == farthest {
			left++
		}
		for left <= right && distance[right] == farthest {
			right--
		}
		score := scores.tied(right-left+1, rank)
		assign(z, order[oldLeft:left], score)
		assign(z, order[right+1:oldRight+1], score)
	}
}

func assign(x []float64, draws []entry, value float64) {
	for _, e := range draws {
		x[e.position()] = value
	}
}
