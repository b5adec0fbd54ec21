package vec

// Dot returns Σ a b. The slices may have any length, as long as it is the same.
func Dot(a, b []float64) float64 { return best.dot(a, b) }

// The functions below serve one chain of a sampler. Their slices are equally
// long, and a whole number of blocks. A result may be the same slice as an argument.

// Combine sets dst = α x + β y.
func Combine(dst []float64, alpha float64, x []float64, beta float64, y []float64) {
	best.combine(dst, alpha, x, beta, y)
}

// Mix applies a 2 by 3 matrix: u = m[0] x + m[1] y + m[2] z, and v = m[3] x + m[4] y + m[5] z.
func Mix(u, v []float64, m *[6]float64, x, y, z []float64) { best.mix(u, v, m, x, y, z) }

// Kick adds α x + β y to p, and returns the sum of the squares of the new p.
func Kick(p []float64, alpha float64, x []float64, beta float64, y []float64) (squares float64) {
	return best.kick(p, alpha, x, beta, y)
}

// Project returns the dot products of p and of q with to - from.
func Project(p, q, from, to []float64) (onP, onQ float64) { return best.project(p, q, from, to) }

// Interleave sets lane l of block i to rows[l][i], for as many blocks as a row
// has numbers. Rows may have any length, and do not overlap the blocks.
func Interleave(blocks []float64, rows *[Lanes][]float64) { best.interleave(blocks, rows) }

// Deinterleave undoes Interleave.
func Deinterleave(rows *[Lanes][]float64, blocks []float64) { best.deinterleave(rows, blocks) }
