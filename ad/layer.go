package ad

import "slices"

// mostEntries bounds a layer. It allows a dense square of 5000.
const mostEntries = 1 << 25

// A layer is a sparse matrix whose entries have fixed places, and numbers that may vary. Each is scale times its
// element of each, so that the part which data decides stays a constant. Entries are in the order of their rows.
type layer struct {
	rows, cols  []int32
	scale, each *node
	starts      []int32 // where each row begins, once that has been asked
}

func checkEntries(count int) int {
	if count > mostEntries {
		panic(ErrTooLarge)
	}
	return count
}

func (l *layer) numbers() *node { return mulZ(l.scale, l.each) }

// row returns the range of the entries in row i.
func (l *layer) row(i int32) (first, end int32) {
	if l.starts == nil {
		l.starts = startsOf(l.rows, int(l.rows[len(l.rows)-1])+1)
	}
	if int(i) >= len(l.starts)-1 {
		return 0, 0
	}
	return l.starts[i], l.starts[i+1]
}

// startsOf returns where each of so many keys would begin if they were sorted, and then their number.
func startsOf(keys []int32, count int) []int32 {
	starts := make([]int32, count+1)
	for _, key := range keys {
		starts[key+1]++
	}
	for i := range count {
		starts[i+1] += starts[i]
	}
	return starts
}

func lookUpIndex(table, index []int32) []int32 {
	out := make([]int32, len(index))
	for i, at := range index {
		out[i] = table[at]
	}
	return out
}

// inRows returns the same entries in other rows.
func (l *layer) inRows(rows []int32) *layer {
	return &layer{rows: rows, cols: l.cols, scale: l.scale, each: l.each}
}

// picked returns some entries, in new rows.
func (l *layer) picked(entries, rows []int32) *layer {
	return &layer{rows: rows, cols: lookUpIndex(l.cols, entries), scale: l.scale, each: gathered(l.each, entries)}
}

// gathered returns the layer whose row i is row index[i] of l.
func (l *layer) gathered(index []int32) *layer {
	count := 0
	for _, from := range index {
		first, end := l.row(from)
		count += int(end - first)
	}
	entries, rows := make([]int32, 0, checkEntries(count)), make([]int32, 0, count)
	for i, from := range index {
		for entry, end := l.row(from); entry < end; entry++ {
			entries, rows = append(entries, entry), append(rows, int32(i))
		}
	}
	return l.picked(entries, rows)
}

// times multiplies each row by its element of a factor. It drops the rows that data makes 0.
func (l *layer) times(factor *node) *layer {
	factor = unrepeated(factor)
	if factor.size == 1 {
		return &layer{rows: l.rows, cols: l.cols, scale: mulZ(l.scale, factor), each: l.each, starts: l.starts}
	}
	if !factor.varies() && slices.Contains(factor.data, 0) {
		var kept []int32
		for entry, row := range l.rows {
			if factor.data[row] != 0 {
				kept = append(kept, int32(entry))
			}
		}
		l = l.picked(kept, lookUpIndex(l.rows, kept))
	}
	if len(l.rows) == 0 {
		return l
	}
	return &layer{rows: l.rows, cols: l.cols, scale: l.scale, each: mulZ(gathered(factor, l.rows), l.each)}
}

// plus adds a layer that has the same entries.
func (l *layer) plus(other *layer) *layer {
	sum := *l
	switch {
	case l.scale.equals(other.scale):
		sum.each = add(l.each, other.each)
	case l.each.equals(other.each):
		sum.scale = add(l.scale, other.scale)
	default:
		sum.scale, sum.each = number(1), add(l.numbers(), other.numbers())
	}
	return &sum
}

// joinLayers lays the entries of all side by side, in no order.
func joinLayers(layers []*layer) *layer {
	all, parts := &layer{scale: number(1)}, make([]*node, len(layers))
	for i, l := range layers {
		all.rows, all.cols, parts[i] = append(all.rows, l.rows...), append(all.cols, l.cols...), l.numbers()
		checkEntries(len(all.rows))
	}
	all.each = joined(parts...)
	return all
}

// A tidier puts the entries of layers in order, and adds up those that share a place.
type tidier struct {
	// latest has for each column its last entry in the layer being made. Older numbers are known by their row.
	latest []int32
}

func (t *tidier) tidy(l *layer) *layer {
	if len(l.rows) == 0 {
		return l
	}
	least := slices.Min(l.rows)
	keys := table(len(l.rows), func(i int) int { return int(l.rows[i] - least) })
	next, sorted := startsOf(keys, int(slices.Max(keys))+1), make([]int32, len(keys))
	for entry, key := range keys {
		sorted[next[key]] = int32(entry)
		next[key]++
	}
	tidy, places := &layer{scale: l.scale}, keys
	for _, entry := range sorted {
		row, col := l.rows[entry], l.cols[entry]
		if at := t.latest[col]; int(at) >= len(tidy.rows) || tidy.rows[at] != row || tidy.cols[at] != col {
			t.latest[col] = int32(len(tidy.rows))
			tidy.rows, tidy.cols = append(tidy.rows, row), append(tidy.cols, col)
		}
		places[entry] = t.latest[col]
	}
	tidy.each = scattered(l.each, places, len(tidy.rows))
	return tidy
}
