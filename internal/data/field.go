package data

import (
	"fmt"
	"math"
	"slices"
)

// field collects one key of a JSON file or a Go map: a value, or lists of them
// nested to any depth. It finds the shape and sees that it is rectangular.
type field struct {
	numbers *column      // nil if not wanted that way
	texts   []textColumn // one for each other way in which it is wanted

	index  []int // of the next element, one entry for each open list
	shape  []int // -1 until the first list on that axis closes
	ranked bool  // shape has all of its axes

	fault   string // the first fault of structure, and its index
	faultAt []int
}

// A textColumn holds a field's values as labels or as dates.
type textColumn struct {
	*column
	want Want
}

// fields holds a field for each wanted name.
type fields map[string]*field

func newFields(wants []Want) fields {
	all := fields{}
	for _, w := range wants {
		name := decode(w.Name)
		if all[name] == nil {
			all[name] = &field{}
		}
		all[name].want(w)
	}
	return all
}

// want makes f keep its values in the way that w asks for.
func (f *field) want(w Want) {
	c := newColumn(w, notation{mark: '.', typed: true})
	if w.isNumbers() {
		f.numbers = c
	} else if f.columnFor(w) == nil {
		f.texts = append(f.texts, textColumn{c, w})
	}
}

func (f *field) columnFor(w Want) *column {
	if w.isNumbers() {
		return f.numbers
	}
	for _, c := range f.texts {
		if c.want == w {
			return c.column
		}
	}
	return nil
}

func (f *field) fail(format string, args ...any) {
	if f.fault == "" {
		f.fault, f.faultAt = fmt.Sprintf(format, args...), slices.Clone(f.index)
	}
}

// open starts a list.
func (f *field) open() {
	if len(f.index) == len(f.shape) {
		if f.ranked {
			f.fail("this is a list, but those before it are single values; an array must be rectangular")
		}
		f.shape = append(f.shape, -1)
	}
	f.index = append(f.index, 0)
}

// close ends a list.
func (f *field) close() {
	axis := len(f.index) - 1
	length := f.index[axis]
	f.index, f.ranked = f.index[:axis], true
	if f.shape[axis] < 0 {
		f.shape[axis] = length
	} else if length != f.shape[axis] {
		f.fail("this list has length %d, but those before it have length %d; an array must be rectangular",
			length, f.shape[axis])
	}
	f.advance(1)
}

// advance moves past n elements of the open list.
func (f *field) advance(n int) {
	if len(f.index) > 0 {
		f.index[len(f.index)-1] += n
	}
}

// leaf accounts for a single value.
func (f *field) leaf() {
	f.ranked = true
	if len(f.index) != len(f.shape) {
		f.fail("this is a single value, but those before it are lists; an array must be rectangular")
	}
	f.advance(1)
}

// addText adds a value from its text; an empty one is missing.
func (f *field) addText(text []byte) {
	f.leaf()
	if f.numbers != nil {
		f.numbers.addText(text)
	}
	for _, c := range f.texts {
		c.addText(text)
	}
}

// addNumber adds a Go number, with a function that appends its text as a label.
func (f *field) addNumber(value float64, format func([]byte) []byte) {
	if math.IsNaN(value) {
		f.addText(nil)
		return
	}
	f.leaf()
	if f.numbers != nil {
		f.numbers.add(value)
	}
	for _, c := range f.texts {
		if c.dates != nil && inCalendar(value) {
			c.store(value) // days, as a problem gives them back
		} else {
			c.addText(format(nil))
		}
	}
}

// finish completes an array that has its name. The result is empty if no value was met.
func (f *field) finish(w Want, a Array) result {
	a.Shape, a.Listed = slices.Clone(f.shape), true
	switch {
	case f.fault != "":
		return result{err: fmt.Errorf("%s: %s", a.placeAt(f.faultAt), f.fault)}
	case !f.ranked:
		return result{}
	}
	return f.columnFor(w).finish(a)
}

// contents gathers the results for the wants.
func (all fields) contents(source string, names []string, wants []Want) *Contents {
	c := &Contents{names: names, results: make(map[Want]result, len(wants))}
	for _, w := range wants {
		if _, done := c.results[w]; !done {
			c.results[w] = all[decode(w.Name)].finish(w, Array{Name: w.Name, Exact: true, source: source})
		}
	}
	return c
}
