package ad

import (
	"cmp"

	"github.com/mcl-lang/mcl/internal/vec"
)

// Work estimates the time of one run at full width, in nanoseconds. It is good to a factor of 2 or 3.
func (p *Program) Work() (total float64) {
	for _, stage := range p.stages {
		total += workOf(stage.nodes)
	}
	return total
}

func workOf(nodes []*node) (total float64) {
	for _, n := range nodes {
		work := n.operation().work
		if work == nil {
			work = kernelWork
		}
		total += work(n)
	}
	return total
}

// callWork is the time to dispatch one kernel.
const callWork = 3

// elementWork is that of a simple kernel for one block, and narrowSaving how many times less one point takes than eight.
const elementWork, narrowSaving = 1.2, 4

func kernelWork(n *node) float64 {
	return callWork + elementWork*float64(max(n.size, n.extent(), len(n.index)))
}

// goWork is that of Go code that takes one number at a time.
func goWork(n *node) float64 { return 200 * float64(n.size) }

func foreignWork(n *node) float64 { return cmp.Or(n.foreign.Work, goWork(n)) }

// odeWork allows a few steps for each time that is asked for, and some to find their length.
func odeWork(n *node) float64 {
	const stages, perState = 7, 100
	steps := 20 + 4*float64(len(n.system.times))
	return steps * (stages*workOf(order(n.system.slope)) + perState*float64(n.system.y.size))
}

func triangularWork(n *node) float64 { return float64(n.size) * float64(n.rows) / 4 }

func elementwiseWork(n *node) float64 {
	switch size := float64(n.size); {
	case n.fn != nil && n.fn.kernel != nil:
		return callWork + (elementWork+0.3*float64(n.fn.kernel.Inner))*size
	case n.fn != nil:
		return goWork(n)
	case n.isOp(vec.Exp), n.isOp(vec.ExpNegAbs), n.isOp(vec.Log), n.isOp(vec.Log1p), n.isOp(vec.Softplus):
		return callWork + 7*size
	}
	return kernelWork(n)
}
