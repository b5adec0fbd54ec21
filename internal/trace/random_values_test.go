package trace

import (
	"fmt"
	"maps"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/internal/model"
)

// The generator writes random models twice over: as source text, and as Go closures that
// share nothing with the tracer. The closures work in complex numbers, so one run gives
// a derivative too (Squire and Trapp 1998, "Using complex variables to estimate derivatives").

type numbers = []complex128

// A store holds the variables of a running closure by name, each in row-major order.
type store map[string]numbers

// A phrase is an expression. A statement is one too, which yields nil unless it returns.
type phrase struct {
	text string
	run  func(store) numbers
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
	return phrase{fmt.Sprint(x), func(store) numbers { return numbers{complex(x, 0)} }}
}

func mention(name string) phrase { return phrase{name, func(m store) numbers { return m[name] }} }

func (p phrase) int(m store) int { return int(real(p.run(m)[0])) }

// wholly makes a phrase from a function of the whole values of others.
func wholly(format string, f func(x ...numbers) numbers, args ...phrase) phrase {
	var texts []any
	for _, arg := range args {
		texts = append(texts, arg.text)
	}
	return phrase{fmt.Sprintf(format, texts...), func(m store) numbers {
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
		return elementOf("r", g.index(g.n))
	case choice <= 3 && length == small:
		return elementOf("g", g.index(g.n))
	case c.hi > length:
		return pairwise("(%s %% %s + 1)", func(a, b complex128) complex128 {
			return complex(math.Mod(real(a), real(b))+1, 0)
		},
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

func elementOf(name string, i phrase) phrase {
	return phrase{fmt.Sprintf("%s[%s]", name, i.text), func(m store) numbers { return numbers{m[name][i.int(m)-1]} }}
}

// A portion is part of a variable: its indices as text, and the elements that they pick.
type portion struct {
	text      string
	positions func(store) []int
}

// place returns one element of s, or if vector is set, small of them.
func (g *generator) place(s symbol, vector bool) portion {
	strided := func(text string, i phrase, scale, step int) portion {
		return portion{s.name + text, func(m store) []int {
			first := (i.int(m) - 1) * scale
			return []int{first, first + step, first + 2*step}
		}}
	}
	switch rank := len(s.shape); {
	case rank == 0:
		return portion{s.name, func(store) []int { return []int{0} }}
	case !vector:
		i, j, format := g.index(s.shape[0]), literal(1), "%s[%s]%.0s"
		if rank == 2 {
			j, format = g.index(small), "%s[%s, %s]"
		}
		return portion{fmt.Sprintf(format, s.name, i.text, j.text), func(m store) []int {
			return []int{(i.int(m)-1)*model.Product(s.shape[1:]...) + j.int(m) - 1}
		}}
	case rank == 2 && s.shape[0] == small && g.IntN(2) == 0:
		j := g.index(small)
		return strided("[:, "+j.text+"]", j, 1, small)
	case rank == 2:
		i := g.index(s.shape[0])
		return strided("["+i.text+oneOf(g, "]", ", :]"), i, small, 1)
	case g.IntN(6) == 0:
		i, j, k := g.index(s.shape[0]), g.index(s.shape[0]), g.index(s.shape[0])
		return portion{fmt.Sprintf("%s[[%s, %s, %s]]", s.name, i.text, j.text, k.text), func(m store) []int {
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
	return phrase{at.text, func(m store) (values numbers) {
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
		return pairwise("(0.5 * %s + 0.4 * %s)",
			func(a, b complex128) complex128 { return 0.5*a + 0.4*b }, same(), other())
	case 2:
		return pairwise("((%s - %s) / 2)", func(a, b complex128) complex128 { return (a - b) / 2 }, other(), same())
	case 3:
		return pairwise("(%s * %s)", times, same(), g.bounded(other()))
	case 4:
		return pairwise("(-%s / (1 + %s^2))",
			func(a, b complex128) complex128 { return -a / (1 + b*b) }, same(), other())
	case 5:
		return g.bounded(same())
	case 6:
		return wholly("where(%s, %s, %s)",
			func(x ...numbers) numbers { return x[2-int(real(x[0][0]))] }, g.condition(), same(), same())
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
		return phrase{fmt.Sprintf("%s(%s, %s, %s)", f.text, x.text, z.text, k.text), func(m store) numbers {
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
		return pairwise("(%s / %s)", func(a, b complex128) complex128 { return a / b },
			wholly("sum(%s)", summing, list), literal(float64(g.n)))
	case choice == 3:
		return wholly("sum(%s)", summing, pairwise("%s * %s / 3", func(a, b complex128) complex128 {
			return a * b / 3
		}, g.value(true, depth), g.bounded(g.value(true, depth))))
	}
	return g.read(false)
}

func comprehension(item phrase, counter string, over phrase, filter string, keep phrase) phrase {
	return phrase{fmt.Sprintf("[%s for %s in %s%s]", item.text, counter, over.text, filter),
		func(m store) (list numbers) {
			for _, i := range over.run(m) {
				m[counter] = (numbers{i})
				if keep.int(m) == 1 {
					list = append(list, item.run(m)...)
				}
			}
			return list
		}}
}

func (g *generator) vector(depth int) phrase {
	switch g.IntN(5) {
	case 0:
		return wholly("[%s, %s, %s]", slices.Concat[numbers], g.value(false, depth), g.value(false, depth),
			g.value(false, depth))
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
		return elementOf("b", g.index(g.n))
	}
	return pairwise("%s > %s", greater, g.index(g.n), literal(float64(oneOf(g, 1, 1, 2, g.n/2))))
}

func (g *generator) condition() phrase {
	c, inLoop := g.symbol(func(s symbol) bool { return s.hi > 0 })
	switch choice := g.IntN(8); {
	case choice == 0 && inLoop:
		guard, back := pairwise("%s > %s", greater, mention(c.name), literal(1)),
			elementOf("b", shifted(mention(c.name), -1))
		return phrase{guard.text + " and " + back.text, func(m store) numbers {
			if guard.int(m) == 0 {
				return numbers{0}
			}
			return back.run(m)
		}}
	case choice < 4:
		return g.dataCondition()
	}
	return pairwise("%s > %s", greater, g.read(false), literal(0.0731))
}

func span(from, to phrase) phrase {
	return phrase{from.text + ":" + to.text, func(m store) (items numbers) {
		for i := from.int(m); i <= to.int(m); i++ {
			items = append(items, complex(float64(i), 0))
		}
		return items
	}}
}
