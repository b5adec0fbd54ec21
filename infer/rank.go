package infer

// pointsFor returns the points needed to fit so many directions.
func (w *warmup) pointsFor(rank int) int {
	if w.set.dim <= denseDim || 2*rank >= w.set.dim {
		return w.set.dim * 3 / 2
	}
	return 4 * rank
}

// shortage returns how many batches must join so many new points for a dense metric, if there can be one.
func (w *warmup) shortage(points int) int {
	if w.set.dim > denseDim {
		return 0
	}
	return max(0, w.pointsFor(w.set.dim)-points+Lanes-1) / Lanes
}

// rank returns how many directions the history can fit, of those that are wanted.
func (w *warmup) rank() int {
	points := len(w.history) * Lanes
	if (w.set.dim <= denseDim || 2*w.wantedRank >= w.set.dim) && points >= w.pointsFor(w.set.dim) {
		return w.set.dim
	}
	return min(w.wantedRank, points/4)
}

// saturated reports whether the metric has used nearly all the directions that it was allowed, and could have more.
func (w *warmup) saturated() bool {
	fuller := rankGrowth * w.wantedRank
	used := 4*w.set.metric.rank() >= 3*w.rank()
	return used && w.rank() < w.set.dim && fuller <= maxRank && w.pointsFor(fuller) <= w.historyLimit()*Lanes
}

// historyLimit bounds the batches of a fit, and so its work and memory.
func (w *warmup) historyLimit() int { return max(16, min(max(80, w.wantedRank/2), 1<<19/w.set.dim)) }
