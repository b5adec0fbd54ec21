package vec

// The slice functions in plain Go. See slices.go for what they mean.

func dotGo(a, b []float64) float64 {
	var sum quad
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		sum = sum.plusProduct(quad{a[0], a[1], a[2], a[3]}, quad{b[0], b[1], b[2], b[3]})
	}
	for i, x := range a {
		sum.a += x * b[i]
	}
	return (sum.a + sum.b) + (sum.c + sum.d)
}

func combineGo(dst []float64, alpha float64, x []float64, beta float64, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = alpha*x[i] + beta*y[i]
	}
}

func mixGo(u, v []float64, m *[6]float64, x, y, z []float64) {
	v, x, y, z = v[:len(u)], x[:len(u)], y[:len(u)], z[:len(u)]
	for i := range u {
		u[i], v[i] = m[0]*x[i]+m[1]*y[i]+m[2]*z[i], m[3]*x[i]+m[4]*y[i]+m[5]*z[i]
	}
}

func kickGo(p []float64, alpha float64, x []float64, beta float64, y []float64) (squares float64) {
	x, y = x[:len(p)], y[:len(p)]
	for i := range p {
		p[i] += alpha*x[i] + beta*y[i]
		squares += p[i] * p[i]
	}
	return squares
}

func projectGo(p, q, from, to []float64) (onP, onQ float64) {
	q, from, to = q[:len(p)], from[:len(p)], to[:len(p)]
	for i := range p {
		onP += p[i] * (to[i] - from[i])
		onQ += q[i] * (to[i] - from[i])
	}
	return onP, onQ
}

// interleaveGo and deinterleaveGo leave out the first skip numbers of each row.

func interleaveGo(blocks []float64, rows *[Lanes][]float64, skip int) {
	for l, row := range rows {
		for i := skip; i < len(row); i++ {
			blocks[i*Lanes+l] = row[i]
		}
	}
}

func deinterleaveGo(rows *[Lanes][]float64, blocks []float64, skip int) {
	for l, row := range rows {
		for i := skip; i < len(row); i++ {
			row[i] = blocks[i*Lanes+l]
		}
	}
}
