package infer

import (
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
	// A move fails if its acceptance is under this ratio to the mean. Jumps do so often in a sound run, so theirs is
	// lower.
	failingMoves, failingJumps = 0.35, 0.1
	// neckShare of the moves at a neck fail.
	neckShare = 2.0 / 3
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
	limit, length := ratio*floats.Sum(acceptances)/total, draws.Len()
	var failures [][]float64
	for i, acceptance := range acceptances {
		if acceptance < limit {
			failures = append(failures, draws.Row(i/length, i%length))
		}
	}
	worstShare := neckShare
	if float64(size) > total/20 || float64(len(failures)) < neckShare*float64(size) {
		return nil
	}
	columns := make(map[string]int, len(draws.Names))
	for column, name := range draws.Names {
		columns[name] = column
	}
	for _, v := range variables {
		column := columns[v.Name]
		for k, outer := range []float64{v.Q5, v.Q95} {
			side := float64(2*k - 1)
			failuresPast := func(edge float64) (count float64) {
				for _, row := range failures {
					if side*(v.Turn.Wrap(row[column])-edge) >= 0 {
						count++
					}
				}
				return count
			}
			if v.Constant || failuresPast(outer) < neckShare*float64(size) { // which spares the sorting
				continue
			}
			edge, count := endOf(draws, v, outer, side, size)
			if share := failuresPast(edge) / count; share > worstShare {
				worst, worstShare = &neck{v.Name, side > 0}, share
			}
		}
	}
	return worst
}

// endOf returns where so many draws begin that lie furthest to a side, and their number with any that tie.
// It looks only at those from outer on, of which there must be some.
func endOf(draws *posterior.Draws, v posterior.Variable, outer, side float64, size int) (edge, count float64) {
	var values []float64
	for _, x := range draws.Column(v.Name) {
		if x = v.Turn.Wrap(x); side*(x-outer) >= 0 {
			values = append(values, -side*x)
		}
	}
	size = min(size, len(values))
	slices.Sort(values)
	for size < len(values) && values[size] == values[size-1] {
		size++
	}
	return -side * values[size-1], float64(size)
}

// funnelReport says where mass is missing, by what the draws show or else the mixture.
func (a *attempt) funnelReport() diagnostic.List {
	n := a.neck
	if n == nil {
		return a.set.ridgeReport(a.tuning.mixture)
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
