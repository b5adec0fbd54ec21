package sparse

import (
	"cmp"
	"math"
	"slices"
)

// minimumDegree returns an order of elimination that makes little fill, by approximate minimum degree (Amestoy, Davis
// and Duff 1996). It uses up the lists of neighbours.
func minimumDegree(neighbours [][]int32) []int32 {
	e := newEliminator(neighbours)
	crowded := e.setAsideCrowded()
	for i := len(e.vertices) - 1; i >= 0; i-- {
		if v := &e.vertices[i]; v.role == variable {
			e.enlist(int32(i), int32(len(v.links)))
		}
	}
	for e.left > 0 {
		e.eliminate(e.lowest())
	}
	return append(e.order, crowded...)
}

type role uint8

const (
	variable role = iota // not yet eliminated
	element              // eliminated: it stands for the clique of its neighbours
	gone                 // merged into a variable, absorbed by an element, or set aside
)

const none = -1

// A vertex belongs to the quotient graph, which holds each clique as one element and so never grows.
type vertex struct {
	// links has the elements and then the variables that a variable touches, or the members of an element.
	links    []int32
	elements int32
	role     role
	// weight counts the variables that have been merged into a variable, or that lie in an element.
	weight int32
	degree int32
	// seen is the last mark that it was given. For an element, outside is then its weight beyond the newest one.
	seen, outside int32
	// previous and next chain the variables of one degree. follower and last chain those that were merged.
	previous, next, follower, last int32
	hash                           uint32
}

type eliminator struct {
	vertices []vertex
	byDegree []int32 // the first variable of each
	least    int32   // no degree is lower
	left     int32
	mark     int32
	order    []int32
	members  []int32
}

func newEliminator(neighbours [][]int32) *eliminator {
	n := len(neighbours)
	e := &eliminator{vertices: make([]vertex, n), byDegree: slices.Repeat([]int32{none}, n+1), left: int32(n)}
	for i, links := range neighbours {
		e.vertices[i] = vertex{links: links, weight: 1, follower: none, last: int32(i)}
	}
	return e
}

// setAsideCrowded returns the variables with very many neighbours, which go last. Their lists would be read again
// for each of those.
func (e *eliminator) setAsideCrowded() (crowded []int32) {
	n, links := float64(len(e.vertices)), 0.0
	for _, v := range e.vertices {
		links += float64(len(v.links))
	}
	most := int(min(10*math.Sqrt(n), max(200, 40*links/n)))
	for i := range e.vertices {
		if v := &e.vertices[i]; len(v.links) > most {
			v.role, crowded = gone, append(crowded, int32(i))
			e.left--
		}
	}
	slices.SortStableFunc(crowded, func(i, j int32) int {
		return cmp.Compare(len(e.vertices[i].links), len(e.vertices[j].links))
	})
	for i := range e.vertices {
		v := &e.vertices[i]
		v.links = slices.DeleteFunc(v.links, func(j int32) bool { return e.vertices[j].role == gone })
	}
	return crowded
}

func (e *eliminator) enlist(i, degree int32) {
	v := &e.vertices[i]
	v.degree, v.previous, v.next = degree, none, e.byDegree[degree]
	if v.next != none {
		e.vertices[v.next].previous = i
	}
	e.byDegree[degree], e.least = i, min(e.least, degree)
}

func (e *eliminator) delist(i int32) {
	v := &e.vertices[i]
	if v.next != none {
		e.vertices[v.next].previous = v.previous
	}
	if v.previous != none {
		e.vertices[v.previous].next = v.next
	} else {
		e.byDegree[v.degree] = v.next
	}
}

func (e *eliminator) lowest() int32 {
	for e.byDegree[e.least] == none {
		e.least++
	}
	return e.byDegree[e.least]
}

// emit puts a variable in the order, with those that were merged into it.
func (e *eliminator) emit(i int32) {
	e.left -= e.vertices[i].weight
	for ; i != none; i = e.vertices[i].follower {
		e.order = append(e.order, i)
	}
}

func (e *eliminator) eliminate(pivot int32) {
	e.delist(pivot)
	e.emit(pivot)
	p := &e.vertices[pivot]
	p.role = element
	members := e.gatherMembers(p)
	e.measureElements(members)
	for _, i := range members {
		e.relink(i, pivot)
	}
	members = e.mergeTwins(members)
	p.links, p.weight = append(p.links[:0], members...), 0
	for _, i := range members {
		p.weight += e.vertices[i].weight
	}
	for _, i := range members {
		v := &e.vertices[i]
		e.enlist(i, min(v.degree+p.weight, e.left)-v.weight)
	}
}

// gatherMembers marks and returns the variables that a pivot reaches, and absorbs its elements.
func (e *eliminator) gatherMembers(p *vertex) []int32 {
	e.mark++
	e.members = e.members[:0]
	take := func(variables []int32) {
		for _, i := range variables {
			if v := &e.vertices[i]; v.role == variable && v.seen != e.mark {
				v.seen, e.members = e.mark, append(e.members, i)
				e.delist(i)
			}
		}
	}
	take(p.links[p.elements:])
	for _, i := range p.links[:p.elements] {
		if old := &e.vertices[i]; old.role == element {
			take(old.links)
			old.role, old.links = gone, nil
		}
	}
	return e.members
}

func (e *eliminator) measureElements(members []int32) {
	for _, i := range members {
		v := &e.vertices[i]
		for _, j := range v.links[:v.elements] {
			other := &e.vertices[j]
			if other.seen != e.mark {
				other.seen, other.outside = e.mark, other.weight
			}
			other.outside -= v.weight
		}
	}
}

// relink drops the links of a member that the new element covers, and bounds its degree outside that element.
func (e *eliminator) relink(i, pivot int32) {
	v := &e.vertices[i]
	kept, degree := v.links[:0], 0
	for _, j := range v.links[:v.elements] {
		if other := &e.vertices[j]; other.role == element && other.outside > 0 {
			kept, degree = append(kept, j), degree+int(other.outside)
		}
	}
	elements := len(kept)
	for _, j := range v.links[v.elements:] {
		if other := &e.vertices[j]; other.role == variable && other.seen != e.mark {
			kept, degree = append(kept, j), degree+int(other.weight)
		}
	}
	if degree == 0 {
		v.role = gone
		e.emit(i)
		return
	}
	v.links, v.elements = slices.Insert(kept, elements, pivot), int32(elements+1)
	v.degree, v.hash = int32(min(int(v.degree), degree)), 0
	for _, j := range v.links {
		v.hash += uint32(j)
	}
}

// mergeTwins merges the members that have the same links, and returns those that are left.
func (e *eliminator) mergeTwins(members []int32) []int32 {
	slices.SortFunc(members, func(i, j int32) int {
		return cmp.Or(cmp.Compare(e.vertices[i].hash, e.vertices[j].hash), cmp.Compare(i, j))
	})
	for k, i := range members {
		v := &e.vertices[i]
		for _, j := range members[k+1:] {
			twin := &e.vertices[j]
			if v.role == gone || twin.hash != v.hash {
				break
			}
			if twin.role == variable && e.haveSameLinks(v, twin) {
				e.vertices[v.last].follower, v.last = j, twin.last
				v.weight += twin.weight
				twin.role, twin.links = gone, nil
			}
		}
	}
	return slices.DeleteFunc(members, func(i int32) bool { return e.vertices[i].role == gone })
}

func (e *eliminator) haveSameLinks(a, b *vertex) bool {
	e.mark++
	for _, j := range a.links {
		e.vertices[j].seen = e.mark
	}
	return len(a.links) == len(b.links) &&
		!slices.ContainsFunc(b.links, func(j int32) bool { return e.vertices[j].seen != e.mark })
}
