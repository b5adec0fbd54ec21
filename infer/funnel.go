package infer

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/posterior"
)

// A neck is an end of a variable's range at which transitions fail. What a chain can hardly leave it can hardly enter,
// so the mass beyond is missing, though R-hat and ESS may pass and divergences be few.
type neck struct {
	variable string
	isUpper  bool
}

const (
	// An end is this share of the draws at the default ESS, and at least so many of them.
	endShare, leastEnd = 0.01, 12
	// Moves fail at this ratio of the acceptance there to the acceptance everywhere.
	// Jumps fail often at the ends of a sound run, so theirs is lower.
	failingMoves, failingJumps = 0.35, 0.1
)

// failingRatio returns that of the tuning's method.
func (t tuning) failingRatio() float64 {
	if t.mixture != nil {
		return failingJumps
	}
	return failingMoves
}

// findNeck returns the worst among some variables, or nil.
func findNeck(draws *posterior.Draws, variables posterior.Summary, goal posterior.Goal, ratio float64) (worst *neck) {
	acceptances := draws.Column("accept_stat__")
	total := float64(len(acceptances))
	size := max(int(endShare*total*math.Sqrt(DefaultESS/max(goal.BulkESS, DefaultESS))), leastEnd)
	limit := ratio * floats.Sum(acceptances) / total
	var failures [][]float64
	for i, acceptance := range acceptances {
		if acceptance < 2*limit {
			failures = append(failures, draws.Row(i/draws.Len(), i%draws.Len()))
		}
	}
	if float64(size) > total/20 || len(failures) < size/2 {
		return nil
	}
	columns := make(map[string]int, len(draws.Names))
	for column, name := range draws.Names {
		columns[name] = column
	}
	for _, v := range variables {
		for k, edge := range []float64{v.Q5, v.Q95} {
			side, beyond := float64(2*k-1), 0
			for _, row := range failures {
				if side*(v.Turn.Wrap(row[columns[v.Name]])-edge) >= 0 {
					beyond++
				}
			}
			if beyond < size/2 || v.Constant { // which spares the sorting
				continue
			}
			values := draws.Column(v.Name)
			for i, x := range values {
				values[i] = side * v.Turn.Wrap(x)
			}
			if mean := meanAtTop(acceptances, values, size); mean < limit {
				worst, limit = &neck{v.Name, side > 0}, mean
			}
		}
	}
	return worst
}

// meanAtTop returns the mean acceptance at so many of the highest values, and at any that tie with them.
func meanAtTop(acceptances, values []float64, size int) float64 {
	edge := slices.SortedFunc(slices.Values(values), func(a, b float64) int { return cmp.Compare(b, a) })[size-1]
	sum, count := 0.0, 0.0
	for i, value := range values {
		if value >= edge {
			sum, count = sum+acceptances[i], count+1
		}
	}
	return sum / count
}

func (n *neck) report() diagnostic.List {
	if n == nil {
		return nil
	}
	end := "lowest"
	if n.isUpper {
		end = "highest"
	}
	return diagnostic.List{diagnostic.Fault(diagnostic.Funnel, fmt.Sprintf(
		"the chains get stuck at the %s values of %s, so the draws miss what lies beyond, as in a funnel: "+
			"try a prior that rules such values out, or write effects as their scale times standard normals",
		end, n.variable), n.variable)}
}
