package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/dense"
	"github.com/mcl-lang/mcl/internal/vec"
)

// Lanes is the number of points that a wide program takes at once.
const Lanes = vec.Lanes

// A Program is a graph made ready to run: its operations fused and ordered, and
// its memory laid out. It is immutable, and runs on any number of machines.
type Program struct {
	width           int
	inputs, outputs []*node
	stages          []stage
	layout
}

// Compile returns a program that computes outputs from inputs, for 1 point or for
// [Lanes] points at once. At that width every element is followed by its values
// at the other points, and no point's results depend on the others.
func Compile(width int, inputs, outputs []Value) *Program {
	if width != 1 && width != Lanes {
		panic("ad: width must be 1 or Lanes")
	}
	return compile(width, nodesOf(inputs), nodesOf(outputs))
}

func compile(width int, inputs, outputs []*node) *Program {
	return compileWithout(nil, width, inputs, outputs)
}

func compileWithout(off passSet, width int, inputs, outputs []*node) *Program {
	p := &Program{width: width, inputs: inputs, outputs: off.run(programPasses(), outputs)}
	list := order(p.outputs...)
	for _, n := range list {
		if n.kind == unknown || n.kind == input && !slices.Contains(inputs, n) {
			panic("ad: an output depends on an input that is not listed, or on an unknown")
		}
	}
	p.stages = schedule(list, p.tile())
	for i, s := range p.stages {
		p.stages[i].parts = p.divide(s)
	}
	p.layOut()
	return p
}

// tile is the number of elements that a long stage takes at a time, so that its temporaries stay in L1.
func (p *Program) tile() int { return 64 * Lanes / p.width }

// Bytes returns the working memory of one machine.
func (p *Program) Bytes() int { return 8 * (p.arenaSize + p.partsSize()) }

// A Machine is a program with memory to run in. It serves one goroutine, and
// running it on one thread allocates nothing after the first time.
type Machine struct {
	program         *Program
	inputs, outputs [][]float64
	loops           []loop
	// dense also has the threads, for all that can use them.
	dense *dense.Workspace
}

// A loop runs its steps at positions first, first+stride, ..., on that many elements each time.
type loop struct {
	steps                 []step
	first, stride, length int
	perItem               int // elements in one item of a kernel
	// parts, if it has any, are all of its work. They may run side by side.
	parts [][]loop
}

// A step is a run of kernel calls, or else Go code for count elements from position at.
type step struct {
	calls []vec.Call
	code  func(at, count int)
}

// Twin returns another machine for the same program.
func (m *Machine) Twin() *Machine { return m.program.NewUnboundedMachine() }

// Bytes returns its working memory.
func (m *Machine) Bytes() int { return m.program.Bytes() }

// Work is that of its program.
func (m *Machine) Work() float64 { return m.program.Work() }

// Input returns the memory of input i. Running leaves it as it is.
func (m *Machine) Input(i int) []float64 { return m.inputs[i] }

// Output returns the memory of output i, which the caller must not change.
func (m *Machine) Output(i int) []float64 { return m.outputs[i] }

// SetThreads lets its long passes and large matrices use up to so many threads. That never changes a result.
func (m *Machine) SetThreads(threads int) { m.dense.Threads = threads }

// Run computes the outputs from the inputs.
func (m *Machine) Run() { m.run(m.loops) }

func (m *Machine) runParts(parts [][]loop) {
	if m.dense.Threads > 1 {
		m.dense.Crew.Each(m.dense.Threads, len(parts), func(_, i int) { m.run(parts[i]) })
		return
	}
	for _, loops := range parts {
		m.run(loops)
	}
}

func (m *Machine) run(loops []loop) {
	for i := range loops {
		l := &loops[i]
		if l.parts != nil {
			m.runParts(l.parts)
		}
		each := max(l.stride, -l.stride)
		for at, left := l.first, l.length; left > 0; at, left = at+l.stride, left-each {
			count := min(each, left)
			items := count
			if l.perItem > 1 {
				items = (count + Lanes - 1) / Lanes
			}
			for _, s := range l.steps {
				if s.code != nil {
					s.code(at, count)
				} else {
					vec.Run(s.calls, at, items)
				}
			}
		}
	}
}

// Spread gives each lane of some memory the same numbers.
func Spread(memory, numbers []float64) {
	for i := range memory {
		memory[i] = numbers[i/(len(memory)/len(numbers))]
	}
}

// Eval runs a graph once, with the given numbers for its inputs.
func Eval(inputs []Value, numbers [][]float64, outputs ...Value) [][]float64 {
	m := Compile(1, inputs, outputs).NewMachine()
	for i, x := range numbers {
		copy(m.Input(i), x)
	}
	m.Run()
	return m.outputs
}
