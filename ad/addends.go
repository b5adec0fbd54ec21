package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A linear predictor often has several terms that depend on few facts of a row between them, as those of a teacher, a
// department and a kind of course do. They are added up once for each combination, and then read with one gather.

const (
	// A sum must have fewestPooledRows, and a pool rowsPerClass of them for each of its combinations.
	fewestPooledRows, rowsPerClass = 512, 8
	mostAddends                    = 32
)

// An addend is one term of a long sum.
type addend struct {
	*node
	negated bool
}

// A pool is the sum of some addends, with the classes of rows in which it is equal.
type pool struct {
	sum           *node
	class, firsts []int32
}

func isLongSum(n *node) bool {
	return (n.isOp(vec.Add) || n.isOp(vec.Sub)) && n.size >= fewestPooledRows
}

func poolAddends(roots []*node) []*node {
	uses, isInner := useCounts(roots), map[*node]bool{}
	for _, n := range order(roots...) {
		for _, arg := range n.args {
			isInner[arg] = isLongSum(n) && isLongSum(arg) && uses[arg] == 1
		}
	}
	addends := map[*node][]addend{}
	return rewrite(roots, func(old *node, args []*node) *node {
		if !isLongSum(old) {
			return old.with(args)
		}
		for i, arg := range old.args {
			own := []addend{{args[i], false}}
			if isInner[arg] && len(addends[arg]) < mostAddends {
				own = addends[arg]
			}
			for _, a := range own {
				addends[old] = append(addends[old], addend{a.node, a.negated != (i == 1 && old.op == vec.Sub)})
			}
		}
		if !isInner[old] {
			if sum := pooled(addends[old], old.size); sum != nil {
				return sum
			}
		}
		return old.with(args)
	})
}

func (a addend) addTo(sum *node) *node {
	if a.negated {
		return sub(sum, a.node)
	}
	return add(sum, a.node)
}

// pooled returns the sum of some addends, or nil if no two of them can share a gather.
func pooled(addends []addend, rows int) *node {
	var singles, pools []*pool
	numbers, rest := number(0), number(0)
	for _, a := range addends {
		switch alone := (&pool{sum: number(0)}); {
		case a.sameInEveryRow():
			numbers = addend{unrepeated(a.node), a.negated}.addTo(numbers)
		case a.varies() && alone.admits(a, rows):
			singles = append(singles, alone)
		default:
			rest = a.addTo(rest)
		}
	}
	slices.SortStableFunc(singles, func(a, b *pool) int { return len(a.firsts) - len(b.firsts) })
	for _, single := range singles {
		if !slices.ContainsFunc(pools, func(p *pool) bool { return p.admits(addend{node: single.sum}, rows) }) {
			pools = append(pools, single)
		}
	}
	if len(pools) == len(singles) {
		return nil
	}
	for _, p := range pools {
		rest, numbers = add(rest, gathered(add(selectRows(p.sum, p.firsts), numbers), p.class)), number(0)
	}
	return rest
}

// admits adds an addend, if that leaves few classes.
func (p *pool) admits(a addend, rows int) bool {
	sum := a.addTo(p.sum)
	keys, ok := keysOf(sum)
	if !ok {
		return false
	}
	class, firsts := keys.classes(rows, rows/rowsPerClass)
	if class != nil {
		p.sum, p.class, p.firsts = sum, class, firsts
	}
	return class != nil
}
