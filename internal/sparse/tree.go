package sparse

// A tree is that of elimination: the parent of a column is the first row below its diagonal that the factor fills
// (Liu 1990).
type tree struct {
	parent []int32
	// count has the entries in each column of the factor, the diagonal included.
	count []int32
}

// newTree takes the columns before the diagonal in each row. It fails if the factor has more than most entries.
func newTree(earlier [][]int32, most int) (t tree, ok bool) {
	n := len(earlier)
	t = tree{parent: make([]int32, n), count: make([]int32, n)}
	visited, entries := make([]int32, n), n
	for i := range int32(n) {
		t.parent[i], t.count[i], visited[i] = none, 1, i
		// Row i of the factor is all that lies on the way from its entries up to i.
		for _, j := range earlier[i] {
			for ; visited[j] != i; j = t.parent[j] {
				if t.parent[j] == none {
					t.parent[j] = i
				}
				visited[j] = i
				t.count[j]++
				entries++
			}
		}
		if entries > most {
			return t, false
		}
	}
	return t, true
}

// postorder returns a new place for each column, such that each subtree is contiguous and each column directly
// follows its longest child. That leaves the fill as it is, and puts like columns side by side.
func (t tree) postorder() []int32 {
	n := len(t.parent)
	size, longest := make([]int32, n), make([]int32, n)
	for j, p := range t.parent {
		size[j]++
		if p == none {
			continue
		}
		if size[p] == 0 || t.count[j] >= t.count[longest[p]] {
			longest[p] = int32(j)
		}
		size[p] += size[j]
	}
	// Places are dealt from the end. free is the last that is left for the other children of a column.
	place, free, freeForRoots := make([]int32, n), make([]int32, n), int32(n-1)
	for j := int32(n - 1); j >= 0; j-- {
		switch p := t.parent[j]; {
		case p == none:
			place[j] = freeForRoots
			freeForRoots -= size[j]
		case longest[p] == j:
			place[j] = place[p] - 1
		default:
			place[j] = free[p]
			free[p] -= size[j]
		}
		if size[j] > 1 {
			free[j] = place[j] - 1 - size[longest[j]]
		}
	}
	return place
}

// moved returns the tree with each column in a new place.
func (t tree) moved(place []int32) tree {
	other := tree{parent: make([]int32, len(place)), count: make([]int32, len(place))}
	for j, p := range t.parent {
		if p != none {
			p = place[p]
		}
		other.parent[place[j]], other.count[place[j]] = p, t.count[j]
	}
	return other
}

// supernodes returns the first column of each run that is stored as one dense panel, and then the number of columns.
// A panel may hold some zeros (Ashcraft and Grimes 1989). Columns that would make only a small one stand alone.
func (t tree) supernodes() (starts []int32) {
	const mostZeros, narrowest, fewestEntries = 0.2, 4, 100
	n := int32(len(t.parent))
	for first := int32(0); first < n; {
		end, entries := first+1, float64(t.count[first])
		for ; end < n && t.parent[end-1] == end; end++ {
			width, more := float64(end-first+1), entries+float64(t.count[end])
			if stored := width * (float64(t.count[end]) + (width-1)/2); stored-more > mostZeros*stored {
				break
			}
			entries = more
		}
		starts = append(starts, first)
		if end-first < narrowest || entries < fewestEntries {
			for j := first + 1; j < end; j++ {
				starts = append(starts, j)
			}
		}
		first = end
	}
	return append(starts, n)
}
