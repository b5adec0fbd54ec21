package vec

// Dot returns Σ a b. The slices may have any length, as long as it is the same.
func Dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// The functions below serve one chain of a sampler. Their slices are equally
// long, and a whole number of blocks. A result may be the same slice as an argument.

// Combine sets dst = α x + β y.
func Combine(dst []float64, alpha float64, x []float64, beta float64, y []float64) {
	for i := range dst {
		dst[i] = alpha*x[i] + beta*y[i]
	}
}

// Mix applies a 2 by 3 matrix: u = m[0] x + m[1] y + m[2] z, and v = m[3] x + m[4] y + m[5] z.
func Mix(u, v []float64, m *[6]float64, x, y, z []float64) {
	for i := range u {
		u[i], v[i] = m[0]*x[i]+m[1]*y[i]+m[2]*z[i], m[3]*x[i]+m[4]*y[i]+m[5]*z[i]
	}
}

// Kick adds α x + β y to p, and returns the sum of the squares of the new p.
func Kick(p []float64, alpha float64, x []float64, beta float64, y []float64) (squares float64) {
	for i := range p {
		p[i] += alpha*x[i] + beta*y[i]
		squares += p[i] * p[i]
	}
	return squares
}

// Project returns the dot products of p and of q with to - from.
func Project(p, q, from, to []float64) (onP, onQ float64) {
	for i := range p {
		onP += p[i] * (to[i] - from[i])
		onQ += q[i] * (to[i] - from[i])
	}
	return onP, onQ
}

// Interleave sets lane l of block i to rows[l][i], for as many blocks as a row has numbers.
func Interleave(blocks []float64, rows *[Lanes][]float64) {
	for l, row := range rows {
		for i, x := range row {
			blocks[i*Lanes+l] = x
		}
	}
}

// Deinterleave undoes Interleave.
func Deinterleave(rows *[Lanes][]float64, blocks []float64) {
	for l, row := range rows {
		for i := range row {
			row[i] = blocks[i*Lanes+l]
		}
	}
}
