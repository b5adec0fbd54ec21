package ad

// A linearMap is a matrix, of so many outputs by so many terms, that acts on each line of an operand: on its columns,
// or on its rows.
type linearMap struct {
	outputs, terms int
	// locate returns the line and the term that an element of the operand is.
	locate func(element int) (line, term int)
	// result returns the element of the result that an output of a line is.
	result func(line, output int) int
	// apply takes a matrix with so many columns.
	apply func(x *node, cols int) *node
}

func (j *jacobian) pushMatMul(n *node) (layers []*layer) {
	for side := range 2 {
		if !j.isActive(n.args[side]) {
			continue
		}
		m, matrix, flipped := n.actingOn(side)
		nonzero := nonzeroOutputs(m, matrix, flipped)
		for _, l := range j.of[n.args[side]] {
			products := 0
			for _, element := range l.rows {
				_, term := m.locate(int(element))
				products += len(nonzero[term])
			}
			// A dense product spares the tables of indices, and runs many times as fast.
			tangents := layOutTangents(m, l)
			if products < len(tangents.lines)*(m.terms+m.outputs+m.terms*m.outputs/32)/2 {
				layers = append(layers, j.tidy(termByTerm(m, l, matrix, flipped, nonzero, products)))
			} else {
				layers = append(layers, j.tidy(tangents.through(m, l)))
			}
		}
	}
	return layers
}

// actingOn returns a product as the map of one of its sides, with the other side, and whether that holds the map
// transposed.
func (n *node) actingOn(side int) (m linearMap, matrix *node, flipped bool) {
	m, matrix = linearMap{outputs: n.rows, terms: n.inner}, n.args[1-side]
	lines, linesAreRows := n.cols, n.flipB
	flipped, m.result = n.flipA, func(line, output int) int { return output*n.cols + line }
	if side == 0 {
		m.outputs, lines, linesAreRows = n.cols, n.rows, !n.flipA
		flipped, m.result = !n.flipB, func(line, output int) int { return line*n.cols + output }
	}
	m.locate = func(element int) (line, term int) {
		if linesAreRows {
			return element / n.inner, element % n.inner
		}
		return element % lines, element / lines
	}
	m.apply = func(x *node, cols int) *node {
		shape := attrs{rows: m.outputs, inner: n.inner, cols: cols, flipA: flipped, zeroWins: n.zeroWins}
		return product(shape, matrix, x)
	}
	return m, matrix, flipped
}

func (m linearMap) entry(output, term int, flipped bool) int {
	if flipped {
		return term*m.outputs + output
	}
	return output*m.terms + term
}

// nonzeroOutputs lists for each term the outputs that it reaches.
func nonzeroOutputs(m linearMap, matrix *node, flipped bool) [][]int32 {
	lists, all := make([][]int32, m.terms), table(m.outputs, func(i int) int { return i })
	for term := range lists {
		if matrix.varies() {
			lists[term] = all
			continue
		}
		for output := range m.outputs {
			if !matrix.zeroAt(m.entry(output, term, flipped)) {
				lists[term] = append(lists[term], int32(output))
			}
		}
	}
	return lists
}

func termByTerm(m linearMap, l *layer, matrix *node, flipped bool, nonzero [][]int32, count int) *layer {
	rows, entries, factors := make([]int32, 0, checkEntries(count)), make([]int32, 0, count), make([]int32, 0, count)
	for entry, element := range l.rows {
		line, term := m.locate(int(element))
		for _, output := range nonzero[term] {
			rows, entries = append(rows, int32(m.result(line, int(output)))), append(entries, int32(entry))
			factors = append(factors, int32(m.entry(int(output), term, flipped)))
		}
	}
	products := l.picked(entries, rows)
	products.each = mulZ(gathered(matrix, factors), products.each)
	return products
}

// denseTangents lay out a layer as a matrix, with a column for each pair of a line and a column that it has.
type denseTangents struct {
	lines, cols []int32
	// slots has the pair of each entry.
	slots []int32
}

func layOutTangents(m linearMap, l *layer) (t denseTangents) {
	known := map[[2]int32]int32{}
	for entry, element := range l.rows {
		line, _ := m.locate(int(element))
		pair := [2]int32{int32(line), l.cols[entry]}
		slot, isKnown := known[pair]
		if !isKnown {
			slot = int32(len(t.lines))
			known[pair], t.lines, t.cols = slot, append(t.lines, pair[0]), append(t.cols, pair[1])
		}
		t.slots = append(t.slots, slot)
	}
	return t
}

func (t denseTangents) through(m linearMap, l *layer) *layer {
	width := len(t.lines)
	places := table(len(l.rows), func(entry int) int {
		_, term := m.locate(int(l.rows[entry]))
		return term*width + int(t.slots[entry])
	})
	count := checkEntries(m.outputs * width)
	return &layer{
		rows:  table(count, func(i int) int { return m.result(int(t.lines[i%width]), i/width) }),
		cols:  table(count, func(i int) int { return int(t.cols[i%width]) }),
		scale: l.scale, each: m.apply(scattered(l.each, places, checkEntries(m.terms*width)), width),
	}
}

func (j *jacobian) pushSolve(n *node) []*layer {
	if j.isActive(n.args[0]) {
		return j.pushByColumns(n)
	}
	m := linearMap{
		outputs: n.rows, terms: n.rows,
		locate: func(element int) (line, term int) { return element % n.cols, element / n.cols },
		result: func(line, output int) int { return output*n.cols + line },
		apply:  func(x *node, _ int) *node { return solved(n.args[0], x, n.rows, n.flipA) },
	}
	return eachLayer(j.of[n.args[1]], func(l *layer) *layer { return j.tidy(layOutTangents(m, l).through(m, l)) })
}
