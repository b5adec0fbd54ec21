package vec

// These methods pass each function on to an instruction set's form of it.

func (s instructionSet) run(calls []Call, at, limit int) {
	if s == plainGo || len(calls) == 0 {
		runGo(calls, at, limit)
		return
	}
	switch from, to := (*uint8)(&calls[0].Op), (*uint8)(&calls[len(calls)-1].Op); s {
	case avx2:
		runAVX2(from, to, at, limit)
	case avx512:
		runAVX512(from, to, at, limit)
	case neon:
		runNEON(from, to, at, limit)
	}
}

// forLength is the instruction set for slices of n numbers: the assembly takes only whole blocks.
func (s instructionSet) forLength(n int) instructionSet {
	if n == 0 || n%Lanes != 0 {
		return plainGo
	}
	return s
}

// first is the address of x[0]. It panics unless x has n numbers, since the assembly would not.
func first(x []float64, n int) *float64 {
	_ = x[n-1]
	return &x[0]
}

func (s instructionSet) dot(a, b []float64) (sum float64) {
	n := len(a) &^ (Lanes - 1)
	switch s.forLength(n) {
	case avx2:
		sum = dotAVX2(&a[0], first(b, n), n/Lanes)
	case avx512:
		sum = dotAVX512(&a[0], first(b, n), n/Lanes)
	case neon:
		sum = dotNEON(&a[0], first(b, n), n/Lanes)
	default:
		return dotGo(a, b)
	}
	for i := n; i < len(a); i++ {
		sum += a[i] * b[i]
	}
	return sum
}

func (s instructionSet) combine(dst []float64, alpha float64, x []float64, beta float64, y []float64) {
	switch n := len(dst); s.forLength(n) {
	case avx2:
		combineAVX2(&dst[0], first(x, n), first(y, n), alpha, beta, n/Lanes)
	case avx512:
		combineAVX512(&dst[0], first(x, n), first(y, n), alpha, beta, n/Lanes)
	case neon:
		combineNEON(&dst[0], first(x, n), first(y, n), alpha, beta, n/Lanes)
	default:
		combineGo(dst, alpha, x, beta, y)
	}
}

func (s instructionSet) mix(u, v []float64, m *[6]float64, x, y, z []float64) {
	switch n := len(u); s.forLength(n) {
	case avx2:
		mixAVX2(&u[0], first(v, n), first(x, n), first(y, n), first(z, n), m, n/Lanes)
	case avx512:
		mixAVX512(&u[0], first(v, n), first(x, n), first(y, n), first(z, n), m, n/Lanes)
	case neon:
		mixNEON(&u[0], first(v, n), first(x, n), first(y, n), first(z, n), m, n/Lanes)
	default:
		mixGo(u, v, m, x, y, z)
	}
}

func (s instructionSet) kick(p []float64, alpha float64, x []float64, beta float64, y []float64) float64 {
	switch n := len(p); s.forLength(n) {
	case avx2:
		return kickAVX2(&p[0], first(x, n), first(y, n), alpha, beta, n/Lanes)
	case avx512:
		return kickAVX512(&p[0], first(x, n), first(y, n), alpha, beta, n/Lanes)
	case neon:
		return kickNEON(&p[0], first(x, n), first(y, n), alpha, beta, n/Lanes)
	}
	return kickGo(p, alpha, x, beta, y)
}

func (s instructionSet) project(p, q, from, to []float64) (onP, onQ float64) {
	switch n := len(p); s.forLength(n) {
	case avx2:
		return projectAVX2(&p[0], first(q, n), first(from, n), first(to, n), n/Lanes)
	case avx512:
		return projectAVX512(&p[0], first(q, n), first(from, n), first(to, n), n/Lanes)
	case neon:
		return projectNEON(&p[0], first(q, n), first(from, n), first(to, n), n/Lanes)
	}
	return projectGo(p, q, from, to)
}

// wholeBlocks is how many numbers of every row the assembly can transpose, and whether that is all.
func (s instructionSet) wholeBlocks(rows *[Lanes][]float64) (n int, all bool) {
	if s == plainGo {
		return 0, false
	}
	n, total := len(rows[0]), 0
	for l := range rows {
		n, total = min(n, len(rows[l])), total+len(rows[l])
	}
	n &^= Lanes - 1
	return n, total == n*Lanes
}

func (s instructionSet) interleave(blocks []float64, rows *[Lanes][]float64) {
	n, all := s.wholeBlocks(rows)
	switch s.forLength(n) {
	case avx2:
		interleaveAVX2(first(blocks, n*Lanes), rows, n/Lanes)
	case avx512:
		interleaveAVX512(first(blocks, n*Lanes), rows, n/Lanes)
	case neon:
		interleaveNEON(first(blocks, n*Lanes), rows, n/Lanes)
	}
	if !all {
		interleaveGo(blocks, rows, n)
	}
}

func (s instructionSet) deinterleave(rows *[Lanes][]float64, blocks []float64) {
	n, all := s.wholeBlocks(rows)
	switch s.forLength(n) {
	case avx2:
		deinterleaveAVX2(first(blocks, n*Lanes), rows, n/Lanes)
	case avx512:
		deinterleaveAVX512(first(blocks, n*Lanes), rows, n/Lanes)
	case neon:
		deinterleaveNEON(first(blocks, n*Lanes), rows, n/Lanes)
	}
	if !all {
		deinterleaveGo(rows, blocks, n)
	}
}
