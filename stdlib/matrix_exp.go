package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// largestExponent bounds the sum of the sizes of the elements of a matrix that has an exponential.
const largestExponent = 1e9

// mostByEntries is the size up to which a matrix in a loop is worked on entry by entry.
const mostByEntries = 6

func matrixExp(a ad.Value) ad.Value {
	n, isInRange := lastLength(a), a.Abs().Sum().LessEqual(num(largestExponent))
	if a.Loop() == nil || n > mostByEntries || n == 0 {
		one := wholeMatrix{diagonalMatrix(num(1).Broadcast(n))}
		return orNaN(isInRange, exponentiate(wholeMatrix{a}, one).Value)
	}
	exp := exponentiate(newEntries(n, func(i, j int) ad.Value { return a.Part(i*n + j) }), identityEntries(n))
	return orNaN(isInRange, ad.Stack(exp.all...).Reshape(n, n))
}

// A squareMatrix is one in some form.
type squareMatrix[M any] interface {
	plus(M) M
	times(M) M
	scaled(float64) M
}

// exponentiate halves A until Taylor's series is short, and squares the result as often (Moler and Van Loan 2003).
// Until the last squarings it works on exp(A) - I, so that a small A loses nothing by being halved too often.
func exponentiate[M squareMatrix[M]](a, one M) M {
	const terms, halvings, plainSquarings = 10, 32, 6
	a = a.scaled(math.Ldexp(1, -halvings))
	series := one
	for k := terms; k > 1; k-- {
		series = one.plus(a.scaled(1 / float64(k)).times(series))
	}
	excess, two := a.times(series), one.scaled(2)
	for range halvings - plainSquarings {
		excess = excess.times(two.plus(excess))
	}
	exp := one.plus(excess)
	for range plainSquarings {
		exp = exp.times(exp)
	}
	return exp
}

type wholeMatrix struct{ ad.Value }

func (a wholeMatrix) plus(b wholeMatrix) wholeMatrix  { return wholeMatrix{a.Add(b.Value)} }
func (a wholeMatrix) times(b wholeMatrix) wholeMatrix { return wholeMatrix{a.MatMul(b.Value)} }
func (a wholeMatrix) scaled(c float64) wholeMatrix    { return wholeMatrix{a.Scale(c)} }

// byEntries is a matrix with a value for each entry. In a loop each is a vector over the iterations, and zeros cost
// nothing.
type byEntries struct {
	n   int
	all []ad.Value
}

func newEntries(n int, entry func(i, j int) ad.Value) byEntries {
	m := byEntries{n, make([]ad.Value, n*n)}
	for k := range m.all {
		m.all[k] = entry(k/n, k%n)
		if isZero(m.all[k]) {
			m.all[k] = num(0)
		}
	}
	return m
}

func identityEntries(n int) byEntries {
	return newEntries(n, func(i, j int) ad.Value { return num(float64(i)).Equal(num(float64(j))) })
}

func (a byEntries) at(i, j int) ad.Value { return a.all[i*a.n+j] }

func (a byEntries) plus(b byEntries) byEntries {
	return newEntries(a.n, func(i, j int) ad.Value { return a.at(i, j).Add(b.at(i, j)) })
}

func (a byEntries) scaled(c float64) byEntries {
	return newEntries(a.n, func(i, j int) ad.Value { return a.at(i, j).Scale(c) })
}

func (a byEntries) times(b byEntries) byEntries {
	return newEntries(a.n, func(i, j int) ad.Value {
		return a.rowTimes(i, func(k int) ad.Value { return b.at(k, j) })
	})
}

func (a byEntries) rowTimes(i int, column func(k int) ad.Value) ad.Value {
	total := num(0)
	for k := range a.n {
		if x, y := a.at(i, k), column(k); !isZero(x) && !isZero(y) {
			total = total.Add(x.Mul(y))
		}
	}
	return total
}
