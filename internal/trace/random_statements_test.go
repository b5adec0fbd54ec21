package trace

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/internal/model"
)

// counter opens a loop, and returns its variable and what that runs over.
func (g *generator) counter() (name string, over phrase) {
	c := symbol{name: g.fresh("i"), lo: oneOf(g, 1, 1, 2, 2, 4), hi: g.n - oneOf(g, 0, 0, 0, 1, 2)}
	over = span(literal(float64(c.lo)), literal(float64(c.hi)))
	switch choice := g.IntN(10); {
	case choice <= 1 || g.iterations > 40:
		c.lo, c.hi = 1, small
		over = span(literal(1), oneOf(g, literal(small), g.index(small)))
	case choice <= 3 && g.iterations > 1:
		c.hi = g.n
		over = span(literal(float64(c.lo)), g.index(g.n))
	case choice == 4:
		c.lo, c.hi = 1, g.n
		over = oneOf(g, mention("r"), span(g.index(g.n), g.index(g.n)))
	}
	g.symbols, g.iterations = append(g.symbols, c), g.iterations*c.hi
	return c.name, over
}

func sequenceOf(statements ...phrase) phrase {
	var lines []string
	for _, s := range statements {
		lines = append(lines, s.text)
	}
	return phrase{strings.Join(lines, "\n"), func(m store) numbers {
		for _, s := range statements {
			if result := s.run(m); result != nil {
				return result
			}
		}
		return nil
	}}
}

func (p phrase) braced() string {
	return "{\n  " + strings.ReplaceAll(p.text, "\n", "\n  ") + "\n}"
}

func (g *generator) statements(depth int) phrase {
	statements := make([]phrase, 1+g.IntN(3))
	for i := range statements {
		statements[i] = g.statement(depth)
	}
	return sequenceOf(statements...)
}

func (g *generator) statement(depth int) phrase {
	switch choice := g.IntN(12); {
	case depth > 0 && g.iterations < 200 && (choice <= 1 || g.iterations == 1 && choice <= 6):
		defer g.scoped()()
		counter, over := g.counter()
		body := g.statements(depth - 1)
		return phrase{fmt.Sprintf("for %s in %s %s", counter, over.text, body.braced()), func(m store) numbers {
			for _, i := range over.run(m) {
				m[counter] = numbers{i}
				body.run(m)
			}
			return nil
		}}
	case depth > 0 && choice <= 3:
		return g.branch(depth - 1)
	case choice == 4:
		return g.define(g.fresh("t"), g.IntN(2) == 0)
	case choice == 5 && !g.inFunction:
		return addToTarget(g.value(g.IntN(3) == 0, 2))
	}
	return g.assignment()
}

func (g *generator) define(name string, vector bool) phrase {
	x, s := g.value(vector, g.IntN(3)), symbol{name: name, writable: true}
	if vector {
		s.shape = []int{small}
	}
	g.symbols = append(g.symbols, s)
	return setting(name, x)
}

func setting(name string, x phrase) phrase {
	return phrase{name + " = " + x.text, func(m store) numbers {
		m[name] = x.run(m)
		return nil
	}}
}

func addToTarget(x phrase) phrase {
	return phrase{"target += " + x.text, func(m store) numbers {
		m["target"] = numbers{m["target"][0] + summing(x.run(m))[0]}
		return nil
	}}
}

// branch returns an if. Some define one name in both branches, and some return from a function.
func (g *generator) branch(depth int) phrase {
	cond, name, vector := g.condition(), g.fresh("t"), g.IntN(2) == 0
	c, guards := g.symbol(func(s symbol) bool { return s.hi > s.lo })
	guards = guards && g.IntN(3) == 0
	if guards {
		// The first branch may then look further back.
		bound := min(c.lo+g.IntN(2), c.hi-1)
		cond, c.lo = pairwise("%s > %s", greater, mention(c.name), literal(float64(bound))), bound+1
	}
	defines, sides := g.IntN(3) == 0, [2]phrase{}
	for i := range sides {
		restore := g.scoped()
		if guards && i == 0 {
			g.symbols = append(g.symbols, c)
		}
		sides[i] = sequenceOf()
		if i == 0 || defines || g.IntN(2) == 0 {
			sides[i] = g.statements(depth)
		}
		if defines {
			sides[i] = sequenceOf(sides[i], g.define(name, vector))
		} else if g.inFunction && g.iterations == 1 && i == 0 && g.IntN(2) == 0 {
			sides[i] = sequenceOf(sides[i], g.returning())
		}
		last := g.symbols[len(g.symbols)-1]
		restore()
		if defines && i == 1 {
			g.symbols = append(g.symbols, last)
		}
	}
	return phrase{fmt.Sprintf("if %s %s else %s", cond.text, sides[0].braced(), sides[1].braced()),
		func(m store) numbers {
			return sides[1-cond.int(m)].run(m)
		}}
}

func (g *generator) returning() phrase {
	x := g.value(false, 2)
	return phrase{"return " + x.text, x.run}
}

func (g *generator) assignment() phrase {
	s, _ := g.symbol(func(s symbol) bool { return s.writable })
	vector := len(s.shape) > 0 && g.IntN(3) == 0
	at, op, x := g.place(s, vector), oneOf(g, "=", "=", "=", "+=", "+=", "-=", "*="), g.value(vector, g.IntN(3))
	if op == "*=" && vector {
		op = "+=" // only sums may pick an element twice
	}
	if op != "=" {
		x = pairwise("%s * %s", times, literal(0.5), g.bounded(x))
	}
	return phrase{fmt.Sprint(at.text, " ", op, " ", x.text), func(m store) numbers {
		values, changed := x.run(m), slices.Clone(m[s.name])
		for k, i := range at.positions(m) {
			changed[i] = map[string]complex128{
				"=": values[k], "+=": changed[i] + values[k], "-=": changed[i] - values[k],
				"*=": changed[i] * values[k],
			}[op]
		}
		m[s.name] = changed
		return nil
	}}
}

// A randomModel is source text with its data, and the same likelihood in Go.
type randomModel struct {
	text       string
	data       map[string]any
	likelihood func(parameters numbers) complex128
}

func newRandomModel(seed uint64) randomModel {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), iterations: 1}
	g.n = oneOf(g, 6, 12, 12, 13, 18, 36, 132)
	n, data, start := g.n, map[string]any{}, store{"target": {0}}
	for _, column := range []struct {
		name string
		draw func() float64
	}{
		{"y", g.NormFloat64},
		{"b", func() float64 { return float64(g.IntN(2)) }},
		{"g", func() float64 { return float64(1 + g.IntN(small)) }},
		{"r", func() float64 { return float64(1 + g.IntN(n)) }},
	} {
		values := make([]float64, n)
		for i := range values {
			values[i] = column.draw()
			start[column.name] = append(start[column.name], complex(values[i], 0))
		}
		data[column.name] = values
	}
	text := "data { y: real[N]; b: int[N]; g: int[N]; r: int[N] }\n"

	y := symbol{name: "y", shape: []int{n}}
	for range g.IntN(3) {
		g.inFunction, g.symbols = true, []symbol{
			y, {name: "k", lo: 1, hi: n}, {name: "x", writable: true}, {name: "z", shape: []int{small}, writable: true},
		}
		name, body := g.fresh("f"), sequenceOf(g.branch(1), g.statement(g.IntN(2)), g.returning())
		text += fmt.Sprintf("fn %s(x, z, k) %s\n", name, body.braced())
		g.functions = []phrase{{name, body.run}}
	}

	parameters := []symbol{
		{name: "p"}, {name: "a", shape: []int{small}}, {name: "h", shape: []int{n}},
		{name: "A", shape: []int{small, small}},
	}
	text += "prior { p: real; a: real[3]; h: real[N]; A: real[3, 3] }\n"
	g.inFunction, g.symbols = false, append([]symbol{y}, parameters...)
	var first, last []phrase
	for range 1 + g.IntN(3) {
		s := symbol{name: g.fresh("v"), writable: true}
		var value phrase
		if from := oneOf(g, g.symbols...); g.IntN(3) > 0 {
			s.shape, value = from.shape, mention(from.name)
		} else {
			s.shape = oneOf(g, []int{n}, []int{n, small})
			value = phrase{"zeros(N" + strings.Repeat(", 3", len(s.shape)-1) + ")", func(store) numbers {
				return make(numbers, model.Product(s.shape...))
			}}
		}
		first, g.symbols = append(first, setting(s.name, value)), append(g.symbols, s)
		// Each element has a weight of its own, so that a value in the wrong place shows.
		last = append(last, addToTarget(wholly(fmt.Sprintf("reshape(%%s, %d) * cos(1:%[1]d)",
			model.Product(s.shape...)), func(x ...numbers) (out numbers) {
			for i, item := range x[0] {
				out = append(out, item*complex(math.Cos(float64(i+1)), 0))
			}
			return out
		}, mention(s.name))))
	}
	body := sequenceOf(slices.Concat(first, []phrase{g.statements(3)}, last)...)
	return randomModel{text + "likelihood " + body.braced(), data, func(point numbers) complex128 {
		m := maps.Clone(start)
		for _, p := range parameters {
			m[p.name], point = point[:model.Product(p.shape...)], point[model.Product(p.shape...):]
		}
		body.run(m)
		return m["target"][0]
	}}
}
