package stdlib

import (
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/mcl-lang/mcl/ad"
)

// A partition divides a vector into parts that each add up to 0, and islands, which are free.
type partition struct {
	members [][]int32 // of each part, in order
	// owner has the part of each element. Those past its end are islands.
	owner []int
}

const island = -1

// connectedParts returns those of a map.
func connectedParts(borders []border) *partition {
	neighbours, p, areas := simple.NewUndirectedGraph(), new(partition), 0
	for _, b := range borders {
		neighbours.SetEdge(simple.Edge{F: simple.Node(b[0]), T: simple.Node(b[1])})
		areas = max(areas, int(b[1])+1)
	}
	for _, component := range topo.ConnectedComponents(neighbours) {
		members := make([]int32, len(component))
		for k, area := range component {
			members[k] = int32(area.ID())
		}
		slices.Sort(members)
		p.members = append(p.members, members)
	}
	slices.SortFunc(p.members, slices.Compare)
	p.owner = slices.Repeat([]int{island}, areas)
	for part, members := range p.members {
		for _, i := range members {
			p.owner[i] = part
		}
	}
	return p
}

// islands lists those of a vector of length n.
func (p *partition) islands(n int) (list []int32) {
	for i := range n {
		if i >= len(p.owner) || p.owner[i] == island {
			list = append(list, int32(i))
		}
	}
	return list
}

// HasIslands reports whether a sum to zero in parts leaves some elements of a vector of length n free.
func (c Constraint) HasIslands(n int) bool { return c.parts != nil && c.parts.islands(n) != nil }

// listedIn returns some elements of a vector.
func listedIn(x ad.Value, list []int32) ad.Value {
	return x.Take(func(i int) int { return int(list[i]) }, len(list))
}

// form returns the set of such vectors. Its free numbers are those of each part in turn, and then the islands.
func (p *partition) form() form {
	f := formNamed(SumToZero)
	f.need, f.free = "a vector that adds up to 0 in each connected part", func(k int) int { return k - len(p.members) }
	f.holds, f.constrain, f.unconstrain = p.holds, p.constrain, p.unconstrain
	return f
}

func (p *partition) holds(x ad.Value) ad.Value {
	b := newBatch(leading(x.Shape(), 1), x)
	holds := num(1)
	for _, members := range p.members {
		holds = holds.Mul(sumsToZero(listedIn(b.open(x, 1), members)))
	}
	return b.close(holds)
}

func (p *partition) constrain(free ad.Value, k int) (x, logJacobian ad.Value) {
	var parts []ad.Value
	first := 0
	for _, members := range p.members {
		part, _ := toZeroSum(free.Part(first, len(members)-1), len(members))
		parts, first = append(parts, part), first+len(members)-1
	}
	places := make([]int32, k)
	for place, i := range append(slices.Concat(p.members...), p.islands(k)...) {
		places[i] = int32(place)
	}
	return listedIn(ad.Concat(append(parts, free.Part(first, free.Size()-first))...), places), num(0)
}

func (p *partition) unconstrain(x ad.Value) ad.Value {
	var parts []ad.Value
	for _, members := range p.members {
		parts = append(parts, fromZeroSum(listedIn(x, members)))
	}
	return ad.Concat(append(parts, listedIn(x, p.islands(x.Size())))...)
}
