package ad

import "slices"

// A pass rewrites a graph into one that gives the same results, but for rounding, with less work.
type pass struct {
	name string
	run  func(roots []*node, off passSet) []*node
}

// The names of the passes, and of the rules within sum-terms.
const (
	passShare          = "share"           // equal computations become one node
	passAvoidDivision  = "avoid-division"  // a quotient becomes a product, where the reciprocal is cheaper
	passSumTerms       = "sum-terms"       // the sum moves down through linear operations
	ruleReduceSolved   = "reduce-solved"   // the rows of a multivariate normal are reduced by QR
	ruleReduceSquares  = "reduce-squares"  // so is a sum of squares of a linear form
	ruleCollapseRows   = "collapse-rows"   // equal rows become one weighted row
	ruleMultiplyLogs   = "multiply-logs"   // a sum of logs takes the log of a product
	passDistinctValues = "distinct-values" // a costly function is computed once for each distinct value of the data
	passPoolAddends    = "pool-addends"    // terms of a predictor that depend on few facts of a row share one gather
	passSolveOnce      = "solve-once"      // an ode is read from the solution that has its sensitivities
	passDivideOnce     = "divide-once"     // derivatives that divide by the same numbers multiply by their reciprocal
	passExpand         = "expand"          // a function of single numbers gives way to its vector form
	passFuse           = "fuse"            // neighbouring operations become one kernel
)

// totalPasses turn the terms of a log density into their sum. They run before differentiation.
func totalPasses() []pass {
	return []pass{
		{passShare, always(share)},
		{passAvoidDivision, byNode(avoidDivision)},
		{passSumTerms, sumTerms},
		{passDistinctValues, byNode(computeOnce)},
		{passPoolAddends, always(poolAddends)},
	}
}

// programPasses make a graph ready to run. Fusing comes last, since fused nodes have no derivatives and no
// simplifications.
func programPasses() []pass {
	return []pass{
		{passExpand, always(expand)},
		{passShare, always(share)},
		{passSolveOnce, always(solveOnce)},
		{passDivideOnce, always(divideOnce)},
		{passFuse, always(fuse)},
	}
}

// A passSet names the passes and rules that are turned off, as they are in tests.
type passSet []string

func (off passSet) allows(name string) bool { return !slices.Contains(off, name) }

func (off passSet) run(passes []pass, roots []*node) []*node {
	for _, p := range passes {
		if off.allows(p.name) {
			roots = p.run(roots, off)
		}
	}
	return roots
}

func always(run func(roots []*node) []*node) func([]*node, passSet) []*node {
	return func(roots []*node, _ passSet) []*node { return run(roots) }
}

func byNode(rule func(old *node, args []*node) *node) func([]*node, passSet) []*node {
	return func(roots []*node, _ passSet) []*node { return rewrite(roots, rule) }
}
