package posterior

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/table"
)

// DefaultLevel is the mass of the intervals of draws, unless another is asked for.
const DefaultLevel = 0.9

// The effective draws that should lie beyond each end of an interval, and the fewest that can place it.
const enoughBeyond, fewestBeyond = 25, 10

// ESSForLevel returns the effective sample size that places the ends of intervals of some mass.
func ESSForLevel(level float64) float64 { return math.Round(enoughBeyond / ((1 - level) / 2)) }

// AtLevel returns the summary of some draws, with central intervals of another mass.
func (s Summary) AtLevel(d *Draws, level float64, threads int) Summary {
	s = slices.Clone(s)
	columns := make(map[string]int, len(d.Names))
	for j, name := range d.Names {
		columns[name] = j
	}
	total := len(d.Chains) * d.Len()
	scores := newScoreTable(total)
	fault.InShares(threads, len(s), func(from, to int) {
		ranks, x := newRanking(scores), make([]float64, total)
		for i := from; i < to; i++ {
			v := &s[i]
			d.gather(x, []int{columns[v.Name]})
			for k := range x {
				x[k] = v.Turn.Wrap(x[k])
			}
			v.Level = level
			if total > 0 && ranks.sort(x) {
				v.Lo, v.Hi = ranks.quantile((1-level)/2), ranks.quantile((1+level)/2)
			}
		}
	})
	return s
}

// JudgeIntervals warns of those whose ends lie further out than the draws can place them.
func (s Summary) JudgeIntervals() diagnostic.List {
	thin := s.where(func(v Variable) bool {
		return v.Level > DefaultLevel && min(v.ESSBulk, v.ESSTail)*(1-v.Level)/2 < fewestBeyond
	})
	if len(thin) == 0 {
		return nil
	}
	message := fmt.Sprintf("too few draws lie beyond the ends of the %s intervals of %s: sample with a higher --ess",
		table.Percent(s.Level()), table.Listed(thin.names()))
	return diagnostic.List{diagnostic.Warning(diagnostic.TailESS, message, thin.names()...)}
}

// Level returns the mass of the intervals.
func (s Summary) Level() float64 {
	if len(s) == 0 {
		return DefaultLevel
	}
	return s[0].Level
}
