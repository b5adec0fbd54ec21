package posterior

import (
	"math"
	"slices"
)

// Moments judge values whose draws are not held, from their sums over a few batches of each chain. They give split
// R-hat, and the ESS by replicated batch means (Gupta and Vats 2020). Different chains may be added to at once.
//
// Ranks would need all the draws. So that heavy tails cannot rule the sums, each value is squashed into (-1, 1)
// instead, on the scale that some pilot draws have.
type Moments struct {
	Names []string
	// Chains has the batches of each, in order.
	Chains [][]Batch

	centres, scales []float64
}

// A Batch has sums over some neighbouring draws, for each squashed value.
type Batch struct {
	Draws         int
	Sums, Squares []float64
}

// mostBatches is what each chain has before its neighbours are joined. Sixteen chains then give an ESS to about 15%.
const mostBatches = 8

// MomentBytes is the memory that a value takes for each chain.
const MomentBytes = 2 * 8 * mostBatches

// NewMoments takes a function that returns the pilot draws of the value with some number. It may reorder those.
func NewMoments(names []string, chains int, pilot func(value int) []float64) *Moments {
	m := &Moments{Names: names, Chains: make([][]Batch, chains)}
	for i := range names {
		draws := pilot(i)
		slices.Sort(draws)
		centre, scale := draws[len(draws)/2], 2*(draws[len(draws)*3/4]-draws[len(draws)/4])
		if math.IsInf(centre, 0) {
			centre = 0
		}
		if !(scale > 0 && scale < math.Inf(1)) {
			scale = max(math.Abs(centre), 1)
		}
		m.centres, m.scales = append(m.centres, centre), append(m.scales, scale)
	}
	return m
}

// Add takes so many further draws of a chain, from a function that returns those of each value.
func (m *Moments) Add(chain, draws int, of func(value int) []float64) {
	batch := m.openBatch(chain)
	batch.Draws += draws
	for i, centre := range m.centres {
		var sum, squares float64
		for _, x := range of(i)[:draws] {
			squashed := math.Copysign(1, x)
			if !math.IsInf(x, 0) {
				squashed = (x - centre) / (math.Abs(x-centre) + m.scales[i])
			}
			sum, squares = sum+squashed, squares+squashed*squashed
		}
		batch.Sums[i] += sum
		batch.Squares[i] += squares
	}
}

// openBatch returns the last batch of a chain, unless that is as long as its first.
func (m *Moments) openBatch(chain int) *Batch {
	batches := m.Chains[chain]
	if last := len(batches) - 1; last > 0 && batches[last].Draws < batches[0].Draws {
		return &batches[last]
	}
	if len(batches) == mostBatches {
		batches = joinPairs(batches)
	}
	// The memory of batches that have been joined is used again.
	batches = slices.Grow(batches, mostBatches-len(batches))[:len(batches)+1]
	m.Chains[chain] = batches
	next := &batches[len(batches)-1]
	next.Draws = 0
	next.Sums = append(next.Sums[:0], make([]float64, len(m.Names))...)
	next.Squares = append(next.Squares[:0], make([]float64, len(m.Names))...)
	return next
}

func joinPairs(batches []Batch) []Batch {
	for k := range len(batches) / 2 {
		first, second := batches[2*k], batches[2*k+1]
		first.Draws += second.Draws
		for i := range first.Sums {
			first.Sums[i] += second.Sums[i]
			first.Squares[i] += second.Squares[i]
		}
		batches[2*k] = batches[k]
		batches[k] = first
	}
	return batches[:len(batches)/2]
}

// A group is the draws of one value in a batch, or in half a chain.
type group struct{ draws, sum float64 }

// between returns the mean square between some groups, as in an analysis of variance.
func between(groups []group, mean float64) (squares float64) {
	for _, g := range groups {
		squares += (g.sum - g.draws*mean) * (g.sum - g.draws*mean) / g.draws
	}
	return squares / float64(len(groups)-1)
}

// Summary has the R-hat and the bulk ESS of each value. Its median is the pilot's, or NaN if any draw is.
func (m *Moments) Summary() Summary {
	summary := make(Summary, len(m.Names))
	isLongEnough := !slices.ContainsFunc(m.Chains, func(batches []Batch) bool { return len(batches) < mostBatches/2 })
	var batches, halves []group
	for i, name := range m.Names {
		summary[i] = undescribed(name)
		summary[i].Q50 = m.centres[i]
		if !isLongEnough {
			continue
		}
		var all group
		var squares float64
		batches, halves = batches[:0], halves[:0]
		for _, chain := range m.Chains {
			var split [2]group
			for k, b := range chain {
				half := &split[min(k/(len(chain)/2), 1)]
				half.draws, half.sum = half.draws+float64(b.Draws), half.sum+b.Sums[i]
				all.draws, all.sum = all.draws+float64(b.Draws), all.sum+b.Sums[i]
				batches, squares = append(batches, group{float64(b.Draws), b.Sums[i]}), squares+b.Squares[i]
			}
			halves = append(halves, split[:]...)
		}
		summary[i].judgeBy(all, squares, batches, halves)
	}
	return summary
}

func (v *Variable) judgeBy(all group, squares float64, batches, halves []group) {
	mean := all.sum / all.draws
	deviations := squares - all.draws*mean*mean
	switch {
	case math.IsNaN(deviations):
		v.Q50 = math.NaN()
	case deviations <= 1e-12*squares: // which is rounding
		v.Constant = true
	default:
		count, ofHalves := float64(len(halves)), between(halves, mean)
		within := max(deviations-(count-1)*ofHalves, 0) / (all.draws - count)
		v.RHat = math.Sqrt(1 + (ofHalves/within-1)*count/all.draws)
		v.ESSBulk = min(deviations/between(batches, mean), all.draws*math.Log10(all.draws))
	}
}
