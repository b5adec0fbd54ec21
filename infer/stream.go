package infer

// stream hands the caller the draws that all chains have, and that it has not had.
func (a *attempt) stream() {
	if a.Stream == nil {
		return
	}
	if a.streamedThin != a.thin {
		a.streamed, a.streamedThin = 0, a.thin
	}
	draws := a.draws()
	first, end := a.streamed, draws.Len()
	if first > 0 && end <= first {
		return
	}
	for i, rows := range draws.Chains {
		draws.Chains[i] = rows[first*len(draws.Names):]
	}
	a.streamed = end
	a.Stream(first, draws)
}
