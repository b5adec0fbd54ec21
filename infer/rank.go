package infer

// The metric may stretch every direction of a problem up to denseDim. A larger one
// gets firstRank of them, and more only while it has use for them.
const (
	denseDim  = 80
	firstRank = 24
	maxRank   = 384
	// longTrajectory is the number of steps from which a better metric is worth more warm-up.
	longTrajectory = 20
	// longDuration is the time from which a trajectory of NUTS shows that whitening has fallen short. On a standard normal it takes about 5.
	longDuration = 8
)

// pointsFor returns the points needed to fit so many directions.
func (w *warmup) pointsFor(rank int) int {
	if w.dim <= denseDim || 2*rank >= w.dim {
		return w.dim * 3 / 2
	}
	return 4 * rank
}

// shortage returns how many batches must join so many new points for a dense metric, if there can be one.
func (w *warmup) shortage(points int) int {
	if w.dim > denseDim {
		return 0
	}
	return max(0, w.pointsFor(w.dim)-points+Lanes-1) / Lanes
}

// rank returns how many directions the history can fit, of those that are wanted.
func (w *warmup) rank() int {
	points := len(w.history) * Lanes
	if (w.dim <= denseDim || 2*w.wantedRank >= w.dim) && points >= w.pointsFor(w.dim) {
		return w.dim
	}
	return min(w.wantedRank, points/4)
}

// saturated reports whether the metric has used nearly all the directions that it was allowed, and could have more.
func (w *warmup) saturated() bool {
	return w.rank() < w.dim && 4*w.wantedRank <= maxRank && 4*w.metric.rank() >= 3*w.rank() && w.pointsFor(4*w.wantedRank) <= w.historyLimit()*Lanes
}

// historyLimit bounds the batches of a fit, and so its work and memory.
func (w *warmup) historyLimit() int { return max(16, min(max(80, w.wantedRank/2), 1<<19/w.dim)) }
