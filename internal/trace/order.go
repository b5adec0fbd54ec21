package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// Labels that are not listed, and are neither numbers nor dates, have their positions by the alphabet. A result that
// depends on those is an accident, so values record what they owe to them. Computing with a position is no fault in
// itself: (a - 1) * K + b is a sound index. It is one where the result reaches a density or the output.

// lacksOrder reports whether a size has three or more labels, in an order that means nothing.
func lacksOrder(d *model.Dim) bool { return d.IsLabelled() && !d.Ordered && d.Length+d.Elsewhere >= 3 }

// orderError refuses a use of labels that lack an order. The use completes "this ...".
func orderError(at lang.Node, labels *model.Dim, use string) *lang.Error {
	const most = 8
	var shown []string
	for _, label := range labels.Labels[:min(len(labels.Labels), most)] {
		shown = append(shown, strconv.Quote(label))
	}
	if labels.Length+labels.Elsewhere > len(shown) {
		shown = append(shown, "and more")
	}
	return lang.Errorf(at, "the labels of %s have no order, but this %s: they are %s",
		labels.Index, use, strings.Join(shown, ", ")).
		WithHelp(`list them from first to last, as in %s: index(%s, ["…", "…", "…"])[N]; `+
			"dates have their own order if they are written like 2024-01-31",
			labels.Index, labels.Name)
}

// orderFacts is what a value owes to an order of labels.
type orderFacts struct {
	rank    *rank
	counter *counter  // set if it is computed from the variable of one loop
	window  *window   // set if it has an element for each of some consecutive labels
	series  lang.Node // set if it is a vector of parameters, each of which builds on the one before
}

// A rank says that numbers come from the positions of labels that lack an order.
type rank struct {
	labels *model.Dim
	kind   rankKind
	use    lang.Node // what has changed the positions
	shift  float64
	// counted says that the positions come from a range such as 1:J, and not from data. Many sound formulas
	// count so, and only multiplying a parameter by the count is taken for a trend.
	counted bool
}

type rankKind int

const (
	plainRank   rankKind = iota
	shiftedRank          // by a literal number
	splitRank            // a comparison that only tells the first label, or the last, from the others
	computedRank
)

// rank returns nil if the numbers of v owe nothing to labels that lack an order.
func (v value) rank() *rank {
	if v.order.rank == nil && lacksOrder(v.levels) {
		return &rank{labels: v.levels}
	}
	return v.order.rank
}

// ofData returns r unless it is a mere count.
func (r *rank) ofData() *rank {
	if r == nil || r.counted {
		return nil
	}
	return r
}

// isPlace reports whether r is the positions of labels in the data, or their neighbours.
func (r *rank) isPlace() bool { return r.ofData() != nil && r.kind <= shiftedRank }

// computedAt returns the rank of whatever is computed from r.
func (r *rank) computedAt(e lang.Node) *rank {
	if r.ofData() == nil {
		return nil
	}
	if r.kind >= splitRank {
		e = r.use
	}
	return &rank{labels: r.labels, kind: computedRank, use: e}
}

// furthest returns the rank that is the most changed from plain positions.
func furthest(ranks ...*rank) (result *rank) {
	for _, r := range ranks {
		if result == nil || r.ofData() != nil && (result.counted || r.kind > result.kind) {
			result = r
		}
	}
	return result
}

// refuseRank returns an error if v has been computed from positions that mean nothing.
func refuseRank(v value) error {
	r := v.rank().ofData()
	if r == nil || r.kind == plainRank {
		return nil
	}
	return orderError(r.use, r.labels, "depends on one")
}

// checkSavedOrder refuses results that would be accidents. Unless constants count, one may be a mere index.
func checkSavedOrder(block *scope, constantsCount bool) error {
	for _, v := range block.variables {
		if !v.value.Array.Valid() || model.IsHidden(v.name) {
			continue
		}
		if err := refuseRank(v.value); err != nil && (constantsCount || !v.whole().Array.IsConst()) {
			return err
		}
	}
	return nil
}

// A counter stands for one run of a loop's variable. It notes where that has first led on each axis of labels.
type counter struct{ reached map[*model.Dim]ad.Value }

// loopItem gives an item of a sequence what is known of the whole.
func loopItem(x ad.Value, items value) value {
	item := array(x)
	item.levels, item.order = items.levels, orderFacts{rank: items.order.rank, counter: &counter{}}
	return item
}

// steps reports whether the counter has led to another label before, as j does in level[j] - level[j - 1].
func (c *counter) steps(labels *model.Dim, index ad.Value) bool {
	earlier, seen := c.reached[labels]
	if !seen {
		if c.reached == nil {
			c.reached = map[*model.Dim]ad.Value{}
		}
		c.reached[labels] = index
		return false
	}
	together := model.Encloses(earlier.Loop(), index.Loop()) || model.Encloses(index.Loop(), earlier.Loop())
	return together && slices.Contains(earlier.Equal(index).Floats(), 0)
}

// A window says that the element at position i belongs to the label at position i + shift.
type window struct {
	labels *model.Dim
	shift  int
}

func (v value) window() *window {
	if v.order.window == nil && len(v.axes) == 1 && lacksOrder(v.axes[0]) {
		return &window{labels: v.axes[0]}
	}
	return v.order.window
}

// sharedWindow returns the window of values that meet element by element.
// It refuses to pair each label with another, as level[2:] - level[:J - 1] does.
func sharedWindow(at lang.Node, values ...value) (shared *window, err error) {
	for _, v := range values {
		own := v.window()
		if own != nil && shared != nil && own.labels == shared.labels && own.shift != shared.shift {
			return nil, orderError(at, own.labels, "steps from one to the next")
		}
		shared = cmp.Or(shared, own)
	}
	return shared, nil
}

// elementwiseOrder returns all but the rank of what is computed, element by element, from some values.
func elementwiseOrder(at lang.Node, values ...value) (facts orderFacts, err error) {
	several := false
	for _, v := range values {
		own := v.order.counter
		several = several || own != nil && facts.counter != nil && own != facts.counter
		facts.counter, facts.series = cmp.Or(facts.counter, own), cmp.Or(facts.series, v.order.series)
	}
	if several {
		facts.counter = nil
	}
	facts.window, err = sharedWindow(at, values...)
	return facts, err
}
