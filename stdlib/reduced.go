package stdlib

// Reduced returns the positions of the arguments that a call sums up, or nil if it is no reduction.
// Only the names of the arguments count.
func (e *Entry) Reduced(args []Arg) (positions []int) {
	slots, err := e.Slots(args)
	if err != nil || e.Axes != Reduces || e.Reads != Numbers {
		return nil
	}
	// They are the first argument and those of its kind. The others say how, as the levels of a quantile do.
	reduced := e.Params[0].kind
	for i, slot := range slots {
		if slot.kind == reduced {
			positions = append(positions, i)
		}
	}
	if reduced == elementwise && len(positions) > 1 { // they are taken pair by pair
		return nil
	}
	return positions
}
