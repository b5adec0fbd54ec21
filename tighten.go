package mcl

import (
	"context"
	"fmt"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
)

const (
	// tightening is the factor between one tolerance of an ode and the next.
	tightening = 0.01
	// An error in the log density of d moves a result by about d standard errors, which for draws is then
	// within their Monte Carlo error. At an optimum whose fit is perfect, it may move it by √(2d).
	harmlessAtDraws, harmlessAtOptimum = 0.03, 0.002
	// mostTightenings takes the default tolerance as far as rounding allows.
	mostTightenings = 3
)

// A checkedResult is one that can be held against a tighter solver.
type checkedResult interface {
	comparable
	// checkPoints returns the names of its values, and up to [ad.Lanes] rows of them.
	checkPoints() (columns []string, points [][]float64)
	addFault(fault diagnostic.Diagnostic) error
}

// withAccurateODEs runs a method, and then solves any ode again at the result with a tighter tolerance. While that
// moves the log density by more than is harmless, it runs the method again at that tolerance (Timonen, Siccha,
// Bales, Lähdesmäki and Vehtari 2023).
func withAccurateODEs[R checkedResult](
	ctx context.Context, p *Problem, harmless float64, method func(*Problem) (R, error),
) (R, error) {
	for tightenings := 0; ; tightenings++ {
		result, err := method(p)
		var none R
		if result == none || ctx.Err() != nil || !p.problem.HasODE() {
			return result, err
		}
		columns, points := result.checkPoints()
		if len(points) == 0 {
			return result, err
		}
		tight := *p
		tight.problem = p.problem.Tightened(tightening)
		shift := p.problem.GreatestShift(tight.problem, columns, points)
		switch {
		case shift <= harmless, shift <= harmlessAtDraws && tightenings == mostTightenings:
			return result, err
		case tightenings == mostTightenings:
			message := fmt.Sprintf("the error of an ode still moves the log density by %.2g at the "+
				"tightest tolerance: the system may be chaotic over these times", shift)
			return result, result.addFault(diagnostic.Fault(diagnostic.ODEError, message))
		}
		p = &tight
	}
}

func (p *Posterior) checkPoints() (columns []string, points [][]float64) {
	if p.TimedOut { // there is no time to run again
		return nil, nil
	}
	all := len(p.Chains) * p.Len()
	for i := range min(ad.Lanes, all) {
		draw := i * all / min(ad.Lanes, all)
		points = append(points, p.Row(draw/p.Len(), draw%p.Len()))
	}
	return p.Names, points
}

func (f *Fit) checkPoints() (columns []string, points [][]float64) {
	for _, optimum := range f.Optima[:min(len(f.Optima), 1)] {
		points = append(points, optimum.Values)
	}
	return f.Parameters, points
}

func (s *Scan) checkPoints() (columns []string, points [][]float64) {
	return s.Columns, s.Rows[s.Best:min(s.Best+1, len(s.Rows))]
}

func (s *Surface) checkPoints() (columns []string, points [][]float64) {
	return s.Points.Columns, s.Points.Rows[:min(len(s.Points.Rows), 1)]
}

func (p *Posterior) addFault(fault diagnostic.Diagnostic) error { return distrust(&p.Verdict, fault) }
func (s *Scan) addFault(fault diagnostic.Diagnostic) error      { return distrust(&s.Verdict, fault) }
func (s *Surface) addFault(fault diagnostic.Diagnostic) error   { return distrust(&s.Verdict, fault) }

func (f *Fit) addFault(fault diagnostic.Diagnostic) error {
	f.Converged = false
	return distrust(&f.Verdict, fault)
}

func distrust(verdict *diagnostic.Verdict, fault diagnostic.Diagnostic) error {
	verdict.Diagnose(fault)
	return untrusted(verdict.Faults)
}
