package model

import (
	"fmt"
	"maps"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
)

// This file writes random models twice over: as source text, and as Go closures that
// share nothing with the tracer. The closures work in complex numbers, so one run gives
// a derivative too (Squire and Trapp 1998, "Using complex variables to estimate derivatives").

type numbers = []complex128

// A memory holds the variables of a running closure by name, each in row-major order.
type memory map[string]numbers

// A phrase is an expression. A statement is one too, which yields nil unless it returns.
type phrase struct {
	text string
	run  func(memory) numbers
}

// A symbol is a variable in scope.
type symbol struct {
	name     string
	shape    []int
	writable bool
	lo, hi   int // the range of a counter, and otherwise 0
}

// small is the length of the short axis, and of every vector expression.
const small = 3

type generator struct {
	*rand.Rand
	n          int // the length of the long axis
	names      int
	symbols    []symbol
	functions  []phrase // each takes x, z and k, and its text is its name
	inFunction bool
	iterations int // of the loops that are open
}

func oneOf[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

func (g *generator) symbol(fits func(symbol) bool) (s symbol, ok bool) {
	found := slices.DeleteFunc(slices.Clone(g.symbols), func(s symbol) bool { return !fits(s) })
	if len(found) == 0 {
		return s, false
	}
	return found[max(g.IntN(len(found)), g.IntN(len(found)))], true // recent ones are likelier
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// scoped returns a function that forgets the symbols added since.
func (g *generator) scoped() func() {
	symbols, iterations := slices.Clone(g.symbols), g.iterations
	return func() { g.symbols, g.iterations = symbols, iterations }
}

func literal(x float64) phrase {
	return phrase{fmt.Sprint(x), func(memory) numbers { return numbers{complex(x, 0)} }}
}

func mention(name string) phrase { return phrase{name, func(m memory) numbers { return m[name] }} }

func (p phrase) int(m memory) int { return int(real(p.run(m)[0])) }

// wholly makes a phrase from a function of the whole values of others.
func wholly(format string, f func(x ...numbers) numbers, args ...phrase) phrase {
	var texts []any
	for _, arg := range args {
		texts = append(texts, arg.text)
	}
	return phrase{fmt.Sprintf(format, texts...), func(m memory) numbers {
		values := make([]numbers, len(args))
		for i, arg := range args {
			values[i] = arg.run(m)
		}
		return f(values...)
	}}
}

// pairwise makes a phrase from an elementwise function of one or two others.
func pairwise(format string, f func(a, b complex128) complex128, args ...phrase) phrase {
	return wholly(format, func(x ...numbers) numbers {
		a, b := x[0], x[len(x)-1]
		out := make(numbers, max(len(a), len(b)))
		for i := range out {
			out[i] = f(a[i%len(a)], b[i%len(b)])
		}
		return out
	}, args...)
}

func plus(a, b complex128) complex128  { return a + b }
func minus(a, b complex128) complex128 { return a - b }
func times(a, b complex128) complex128 { return a * b }
func greater(a, b complex128) complex128 {
	return complex(max(0, math.Copysign(1, real(a-b)-1e-300)), 0)
}
func larger(a, b complex128) complex128 { return b + greater(a, b)*(a-b) }

func summing(x ...numbers) numbers {
	var total complex128
	for _, item := range x[0] {
		total += item
	}
	return numbers{total}
}

func shifted(p phrase, by int) phrase {
	if by == 0 {
		return p
	}
	return pairwise("(%s + %s)", plus, p, literal(float64(by)))
}

// index returns a whole number from 1 to length, which the data fixes.
func (g *generator) index(length int) phrase {
	c, ok := g.symbol(func(s symbol) bool { return s.hi > 0 })
	lag := oneOf(g, 0, 0, 0, 1, 1, 1, 2, 3, -1)
	switch choice := g.IntN(12); {
	case !ok || choice == 0:
		return literal(float64(1 + g.IntN(length)))
	case choice == 1 && length == g.n:
		return element("r", g.index(g.n))
	case choice <= 3 && length == small:
		return element("g", g.index(g.n))
	case c.hi > length:
		return pairwise("(%s %% %s + 1)", func(a, b complex128) complex128 { return complex(math.Mod(real(a), real(b))+1, 0) },
			mention(c.name), literal(float64(length)))
	case choice == 4:
		return pairwise("(%s - %s)", minus, literal(float64(length+1)), mention(c.name))
	case c.lo-lag >= 1 && c.hi-lag <= length:
		return shifted(mention(c.name), -lag)
	case lag > 0 && choice < 8:
		return pairwise("max(%s, %s)", larger, shifted(mention(c.name), -lag), literal(1))
	}
	return mention(c.name)
}

func element(name string, i phrase) phrase {
	return phrase{fmt.Sprintf("%s[%s]", name, i.text), func(m memory) numbers { return numbers{m[name][i.int(m)-1]} }}
}

// A place is part of a variable: its indices as text, and the elements that they pick.
type place struct {
	text      string
	positions func(memory) []int
}

// place returns one element of s, or if vector is set, small of them.
func (g *generator) place(s symbol, vector bool) place {
	strided := func(text string, i phrase, scale, step int) place {
		return place{s.name + text, func(m memory) []int {
			first := (i.int(m) - 1) * scale
			return []int{first, first + step, first + 2*step}
		}}
	}
	switch rank := len(s.shape); {
	case rank == 0:
		return place{s.name, func(memory) []int { return []int{0} }}
	case !vector:
		i, j, format := g.index(s.shape[0]), literal(1), "%s[%s]%.0s"
		if rank == 2 {
			j, format = g.index(small), "%s[%s, %s]"
		}
		return place{fmt.Sprintf(format, s.name, i.text, j.text), func(m memory) []int {
			return []int{(i.int(m)-1)*product(s.shape[1:]) + j.int(m) - 1}
		}}
	case rank == 2 && s.shape[0] == small && g.IntN(2) == 0:
		j := g.index(small)
		return strided("[:, "+j.text+"]", j, 1, small)
	case rank == 2:
		i := g.index(s.shape[0])
		return strided("["+i.text+oneOf(g, "]", ", :]"), i, small, 1)
	case g.IntN(6) == 0:
		i, j, k := g.index(s.shape[0]), g.index(s.shape[0]), g.index(s.shape[0])
		return place{fmt.Sprintf("%s[[%s, %s, %s]]", s.name, i.text, j.text, k.text), func(m memory) []int {
			return []int{i.int(m) - 1, j.int(m) - 1, k.int(m) - 1}
		}}
	case s.shape[0] == small:
		return strided("", literal(1), 1, 1)
	}
	i := g.index(g.n - 2)
	return strided(fmt.Sprintf("[%s:%[1]s + 2]", i.text), i, 1, 1)
}

func (g *generator) read(vector bool) phrase {
	s, _ := g.symbol(func(s symbol) bool { return s.hi == 0 && (!vector || len(s.shape) > 0) })
	at := g.place(s, vector)
	return phrase{at.text, func(m memory) (values numbers) {
		for _, i := range at.positions(m) {
			values = append(values, m[s.name][i])
		}
		return values
	}}
}

// value returns a number or a vector. Most forms shrink their arguments, to keep recurrences tame.
func (g *generator) value(vector bool, depth int) phrase {
	if depth <= 0 {
		return g.read(vector)
	}
	same := func() phrase { return g.value(vector, depth-1-g.IntN(2)) }
	other := func() phrase { return g.value(vector && g.IntN(2) == 0, depth-1-g.IntN(2)) }
	switch g.IntN(12) {
	case 0, 1:
		return pairwise("(0.5 * %s + 0.4 * %s)", func(a, b complex128) complex128 { return 0.5*a + 0.4*b }, same(), other())
	case 2:
		return pairwise("((%s - %s) / 2)", func(a, b complex128) complex128 { return (a - b) / 2 }, other(), same())
	case 3:
		return pairwise("(%s * %s)", times, same(), g.bounded(other()))
	case 4:
		return pairwise("(-%s / (1 + %s^2))", func(a, b complex128) complex128 { return -a / (1 + b*b) }, same(), other())
	case 5:
		return g.bounded(same())
	case 6:
		return wholly("where(%s, %s, %s)", func(x ...numbers) numbers { return x[2-int(real(x[0][0]))] }, g.condition(), same(), same())
	case 7:
		return pairwise("max(%s, %s)", larger, same(), literal(0.0137))
	}
	if vector {
		return g.vector(depth - 1)
	}
	return g.scalar(depth - 1)
}

func (g *generator) bounded(x phrase) phrase {
	switch g.IntN(3) {
	case 0:
		return pairwise("sin(%s)", func(a, _ complex128) complex128 { return cmplx.Sin(a) }, x)
	case 1:
		return pairwise("exp(-%s^2)", func(a, _ complex128) complex128 { return cmplx.Exp(-a * a) }, x)
	}
	return pairwise("sigmoid(%s)", func(a, _ complex128) complex128 { return (1 + cmplx.Tanh(a/2)) / 2 }, x)
}

func (g *generator) scalar(depth int) phrase {
	switch choice := g.IntN(6); {
	case choice <= 1 && len(g.functions) > 0 && g.iterations < 100:
		f := oneOf(g, g.functions...)
		x, z, k := g.value(false, depth), g.value(true, depth), g.index(g.n)
		return phrase{fmt.Sprintf("%s(%s, %s, %s)", f.text, x.text, z.text, k.text), func(m memory) numbers {
			local := maps.Clone(m)
			local["x"], local["z"], local["k"] = x.run(m), z.run(m), k.run(m)
			return f.run(local)
		}}
	case choice == 2 && g.iterations < 100:
		defer g.scoped()()
		counter, over := g.counter()
		filter, keep := "", literal(1)
		if g.IntN(2) == 0 {
			keep = g.dataCondition()
			filter = " if " + keep.text
		}
		list := comprehension(g.value(false, depth), counter, over, filter, keep)
		return pairwise("(%s / %s)", func(a, b complex128) complex128 { return a / b }, wholly("sum(%s)", summing, list), literal(float64(g.n)))
	case choice == 3:
		return wholly("sum(%s)", summing, pairwise("%s * %s / 3", func(a, b complex128) complex128 { return a * b / 3 }, g.value(true, depth), g.bounded(g.value(true, depth))))
	}
	return g.read(false)
}

func comprehension(item phrase, counter string, over phrase, filter string, keep phrase) phrase {
	return phrase{fmt.Sprintf("[%s for %s in %s%s]", item.text, counter, over.text, filter), func(m memory) (list numbers) {
		for _, i := range over.run(m) {
			if m[counter] = (numbers{i}); keep.int(m) == 1 {
				list = append(list, item.run(m)...)
			}
		}
		return list
	}}
}

func (g *generator) vector(depth int) phrase {
	switch g.IntN(5) {
	case 0:
		return wholly("[%s, %s, %s]", slices.Concat[numbers], g.value(false, depth), g.value(false, depth), g.value(false, depth))
	case 1:
		defer g.scoped()()
		counter := g.fresh("i")
		g.symbols = append(g.symbols, symbol{name: counter, lo: 1, hi: small})
		return comprehension(g.value(false, depth), counter, span(literal(1), literal(small)), "", literal(1))
	case 2:
		return wholly("(cumsum(%s) / 3)", func(x ...numbers) numbers {
			return numbers{x[0][0] / 3, (x[0][0] + x[0][1]) / 3, (x[0][0] + x[0][1] + x[0][2]) / 3}
		}, g.value(true, depth))
	}
	matrix, ok := g.symbol(func(s symbol) bool { return slices.Equal(s.shape, []int{small, small}) })
	if !ok {
		return g.read(true)
	}
	format, down, across := "(%s @ %s / 3)", small, 1
	if g.IntN(2) == 0 {
		format, down, across = "(%[2]s @ %[1]s / 3)", 1, small
	}
	return wholly(format, func(x ...numbers) numbers {
		out := make(numbers, small)
		for i := range small * small {
			out[i/small] += x[0][i/small*down+i%small*across] * x[1][i%small] / 3
		}
		return out
	}, mention(matrix.name), g.bounded(g.value(true, depth)))
}

func (g *generator) dataCondition() phrase {
	if g.IntN(3) == 0 {
		return element("b", g.index(g.n))
	}
	return pairwise("%s > %s", greater, g.index(g.n), literal(float64(oneOf(g, 1, 1, 2, g.n/2))))
}

func (g *generator) condition() phrase {
	if g.IntN(2) == 0 {
		return g.dataCondition()
	}
	return pairwise("%s > %s", greater, g.read(false), literal(0.0731))
}

func span(from, to phrase) phrase {
	return phrase{from.text + ":" + to.text, func(m memory) (items numbers) {
		for i := from.int(m); i <= to.int(m); i++ {
			items = append(items, complex(float64(i), 0))
		}
		return items
	}}
}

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
	return phrase{strings.Join(lines, "\n"), func(m memory) numbers {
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
		return phrase{fmt.Sprintf("for %s in %s %s", counter, over.text, body.braced()), func(m memory) numbers {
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
	return phrase{name + " = " + x.text, func(m memory) numbers {
		m[name] = x.run(m)
		return nil
	}}
}

func addToTarget(x phrase) phrase {
	return phrase{"target += " + x.text, func(m memory) numbers {
		m["target"] = numbers{m["target"][0] + summing(x.run(m))[0]}
		return nil
	}}
}

// branch returns an if. Some define one name in both branches, and some return from a function.
func (g *generator) branch(depth int) phrase {
	cond, name, vector := g.condition(), g.fresh("t"), g.IntN(2) == 0
	c, guards := g.symbol(func(s symbol) bool { return s.hi > s.lo })
	if guards = guards && g.IntN(3) == 0; guards {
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
		if sides[i] = sequenceOf(); i == 0 || defines || g.IntN(2) == 0 {
			sides[i] = g.statements(depth)
		}
		if defines {
			sides[i] = sequenceOf(sides[i], g.define(name, vector))
		} else if g.inFunction && g.iterations == 1 && i == 0 && g.IntN(2) == 0 {
			sides[i] = sequenceOf(sides[i], g.returning())
		}
		last := g.symbols[len(g.symbols)-1]
		if restore(); defines && i == 1 {
			g.symbols = append(g.symbols, last)
		}
	}
	return phrase{fmt.Sprintf("if %s %s else %s", cond.text, sides[0].braced(), sides[1].braced()), func(m memory) numbers {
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
	if op != "=" {
		x = pairwise("%s * %s", times, literal(0.5), g.bounded(x))
	}
	return phrase{fmt.Sprint(at.text, " ", op, " ", x.text), func(m memory) numbers {
		values, old, changed := x.run(m), m[s.name], slices.Clone(m[s.name])
		for k, i := range at.positions(m) {
			changed[i] = map[string]complex128{"=": values[k], "+=": old[i] + values[k], "-=": old[i] - values[k], "*=": old[i] * values[k]}[op]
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
	g.n = oneOf(g, 6, 12, 12, 13, 18, 36)
	n, data, start := g.n, map[string]any{}, memory{"target": {0}}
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
		g.inFunction, g.symbols = true, []symbol{y, {name: "k", lo: 1, hi: n}, {name: "x", writable: true}, {name: "z", shape: []int{small}, writable: true}}
		name, body := g.fresh("f"), sequenceOf(g.branch(1), g.statement(g.IntN(2)), g.returning())
		text += fmt.Sprintf("fn %s(x, z, k) %s\n", name, body.braced())
		g.functions = []phrase{{name, body.run}}
	}

	parameters := []symbol{{name: "p"}, {name: "a", shape: []int{small}}, {name: "h", shape: []int{n}}, {name: "A", shape: []int{small, small}}}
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
			value = phrase{"zeros(N" + strings.Repeat(", 3", len(s.shape)-1) + ")", func(memory) numbers { return make(numbers, product(s.shape)) }}
		}
		first, g.symbols = append(first, setting(s.name, value)), append(g.symbols, s)
		// Each element has a weight of its own, so that a value in the wrong place shows.
		last = append(last, addToTarget(wholly(fmt.Sprintf("reshape(%%s, %d) * cos(1:%[1]d)", product(s.shape)), func(x ...numbers) (out numbers) {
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
			m[p.name], point = point[:product(p.shape)], point[product(p.shape):]
		}
		body.run(m)
		return m["target"][0]
	}}
}
