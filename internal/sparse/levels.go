package sparse

import "iter"

// A column has its diagonal at first, and then an entry for each of its rows, stride apart.
type column struct {
	position, first, stride int32
	rows                    []int32
}

func (c column) entry(k int) int32 { return c.first + c.stride*int32(k+1) }

func (p *Pattern) column(j int32) column {
	s := p.owner[j]
	c := column{position: j, first: p.at(j, j), stride: p.width(s), rows: p.rowsBelow(s)}
	if end := p.supernodes[s+1].first; j+1 < end {
		c.rows = nil
		for i := j + 1; i < end; i++ {
			c.rows = append(c.rows, i)
		}
		c.rows = append(c.rows, p.rowsBelow(s)...)
	}
	return c
}

// A level has the columns that are equally high in the tree of elimination. None depends on another, so one kernel can
// take many of them (Anderson and Saad 1989).
type level []alikeColumns

// alikeColumns are evenly spaced from a first one, and have as many rows as that.
type alikeColumns struct {
	column
	count, positionStep, firstStep int32
}

func (a alikeColumns) diagonal() series { return series{a.first, a.firstStep, a.count} }

// add reports whether a column has joined them.
func (a *alikeColumns) add(c column) bool {
	if len(c.rows) != len(a.rows) || c.stride != a.stride {
		return false
	}
	if a.count == 1 {
		a.positionStep, a.firstStep = c.position-a.position, c.first-a.first
	}
	isNext := c.position == a.position+a.count*a.positionStep && c.first == a.first+a.count*a.firstStep
	if isNext {
		a.count++
	}
	return isNext
}

// findLevels returns them from the leaves up.
func (p *Pattern) findLevels() (levels []level) {
	heights := make([]int32, len(p.place))
	for j := range int32(len(heights)) {
		c := p.column(j)
		if len(c.rows) > 0 {
			heights[c.rows[0]] = max(heights[c.rows[0]], heights[j]+1)
		}
		if int(heights[j]) == len(levels) {
			levels = append(levels, nil)
		}
		own := &levels[heights[j]]
		if len(*own) == 0 || !(*own)[len(*own)-1].add(c) {
			*own = append(*own, alikeColumns{column: c, count: 1})
		}
	}
	return levels
}

func (p *Pattern) columnsOf(own level) iter.Seq[column] {
	return func(yield func(column) bool) {
		for _, alike := range own {
			for j := range alike.count {
				if !yield(p.column(alike.position + j*alike.positionStep)) {
					return
				}
			}
		}
	}
}
