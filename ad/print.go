package ad

import (
	"fmt"
	"strings"
)

// Print lists the graph of some values, one node on each line, after those that it reads:
//
//	%1 = input [3]
//	%2 = mul 2 %1 [3]
//	%3 = sum %2
//	return %3
//
// Sizes other than 1 are in brackets. Constants stand where they are used, and long ones show only their size.
func Print(values ...Value) string {
	p := printer{numbers: map[*node]int{}}
	roots := nodesOf(values)
	for _, n := range order(roots...) {
		p.line(n)
	}
	return p.finish(roots)
}

// String lists the program as [Print] would, in the order of running. Stages that work in tiles are marked.
func (p *Program) String() string {
	out := printer{numbers: map[*node]int{}}
	for _, stage := range p.stages {
		if stage.length > 0 {
			fmt.Fprintf(&out.text, "in tiles of %d, over %d:\n", p.tile(), stage.length)
			out.indent = "  "
		}
		for _, n := range stage.nodes {
			out.line(n)
		}
		out.indent = ""
	}
	return out.finish(p.outputs)
}

type printer struct {
	text    strings.Builder
	numbers map[*node]int
	indent  string
}

func (p *printer) line(n *node) {
	if !n.varies() {
		return
	}
	p.numbers[n] = len(p.numbers) + 1
	fmt.Fprintf(&p.text, "%s%s = %s%s", p.indent, p.reference(n), n.title(), p.references(n.args))
	if n.size != 1 {
		fmt.Fprintf(&p.text, " [%d]", n.size)
	}
	p.text.WriteByte('\n')
}

func (p *printer) finish(roots []*node) string {
	return p.text.String() + "return" + p.references(roots) + "\n"
}

func (p *printer) references(nodes []*node) (text string) {
	for _, n := range nodes {
		text += " " + p.reference(n)
	}
	return text
}

func (p *printer) reference(n *node) string {
	const longest = 4
	switch {
	case n.varies():
		return fmt.Sprint("%", p.numbers[n])
	case len(n.data) == 1:
		return fmt.Sprintf("%.6g", n.data[0])
	case n.size <= longest:
		return fmt.Sprintf("%.6g", n.data)
	}
	return fmt.Sprintf("data[%d]", n.size)
}

// title names a node's operation, with what else tells it from others on the same arguments.
func (n *node) title() string {
	switch {
	case n.fn != nil:
		return "func"
	case n.kind == elementwise, n.kind == sum:
		return n.op.String()
	case n.kind == slice:
		return fmt.Sprint("slice@", n.offset)
	case n.flipA || n.flipB:
		return fmt.Sprintf("%s(flip %t %t)", n.operation().name, n.flipA, n.flipB)
	}
	return n.operation().name
}
