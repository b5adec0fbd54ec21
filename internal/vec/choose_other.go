//go:build !amd64 || purego

package vec

const best = plainGo

func (instructionSet) run(calls []Call, at, limit int) { runGo(calls, at, limit) }

func (instructionSet) dot(a, b []float64) float64 { return dotGo(a, b) }

func (instructionSet) combine(dst []float64, alpha float64, x []float64, beta float64, y []float64) {
	combineGo(dst, alpha, x, beta, y)
}

func (instructionSet) mix(u, v []float64, m *[6]float64, x, y, z []float64) { mixGo(u, v, m, x, y, z) }

func (instructionSet) kick(p []float64, alpha float64, x []float64, beta float64, y []float64) float64 {
	return kickGo(p, alpha, x, beta, y)
}

func (instructionSet) project(p, q, from, to []float64) (onP, onQ float64) {
	return projectGo(p, q, from, to)
}

func (instructionSet) interleave(blocks []float64, rows *[Lanes][]float64) {
	interleaveGo(blocks, rows, 0)
}

func (instructionSet) deinterleave(rows *[Lanes][]float64, blocks []float64) {
	deinterleaveGo(rows, blocks, 0)
}
