package data

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// notation is what a source shows about how it writes its values.
type notation struct {
	mark      byte // the decimal mark, or 0 if each column must show its own
	stated    byte // the decimal mark that the model states for a column which shows none, or 0
	separator byte // between a table's cells
	typed     bool // texts are told from missing values, so "NA" may be a label
}

// column collects the elements of one Want, in order.
type column struct {
	notation
	labels map[string]int // each text's code, by first appearance; nil for numbers
	dates  *dateReader    // nil unless the elements are dates

	// Elements go into blocks, as growing one slice would leave garbage of several times its size.
	full  [][]float64
	count int // elements in full
	block []float64

	grouped bool            // some number has a separator that can only be for thousands
	doubts  map[byte]*doubt // by mark
	fault   string          // the first fault, and the element that has it
	faultAt int
}

// doubt lists the elements written like 1,234, which are stored as 1.234 until
// the rest of the column is known.
type doubt struct {
	example  string
	elements []int32
}

func newColumn(w Want, n notation) *column {
	c := &column{notation: n}
	if w.Labels {
		c.labels = map[string]int{}
	} else if w.Dates != "" {
		c.dates = newDateReader(w.Dates)
	}
	return c
}

func (c *column) len() int { return c.count + len(c.block) }

func (c *column) fail(at int, format string, args ...any) {
	if c.fault == "" {
		c.fault, c.faultAt = fmt.Sprintf(format, args...), at
	}
}

// add adds an element that its source holds as a number, which says no more of a date than its digits would.
func (c *column) add(value float64) {
	if c.dates != nil {
		c.addText(strconv.AppendFloat(nil, value, 'f', -1, 64))
	} else {
		c.store(value)
	}
}

func (c *column) store(value float64) {
	if len(c.block) == cap(c.block) {
		c.grow()
	}
	c.block = append(c.block, value)
}

func (c *column) grow() {
	if c.len() >= maxValues {
		c.fail(c.len(), "there are more than the limit of %d values", maxValues)
	}
	if c.fault != "" {
		c.full, c.block = nil, c.block[:0]
		return
	}
	if len(c.block) > 0 {
		c.full, c.count = append(c.full, c.block), c.len()
	}
	c.block = make([]float64, 0, min(max(c.count, 8), 8192))
}

// addText adds an element from its text, which is not kept.
func (c *column) addText(text []byte) {
	if c.fault != "" {
		return
	}
	if c.labels != nil {
		code, seen := c.labels[string(text)]
		if !seen {
			code = len(c.labels)
			c.labels[string(text)] = code
		}
		c.store(float64(code))
	} else if c.dates != nil {
		c.addDate(text)
	} else if value, ok := parseNumber(text, c.mark); ok {
		c.store(value)
	} else {
		c.store(c.unusualNumber(bytes.TrimSpace(text)))
	}
}

// unusualNumber reads the next element when it is not a plain number.
func (c *column) unusualNumber(text []byte) float64 {
	if isMissingNumber(string(text)) {
		return math.NaN()
	}
	s, ok := spell(text)
	switch {
	case !ok:
		if word := decode(string(text)); !isMissingNumber(word) {
			c.fail(c.len(), "%s is not a number; %s", excerpt(word), advice(word))
		}
		return math.NaN()
	case s.mark == 0 || s.mark == c.mark:
	case s.doubtful:
		if c.doubts == nil {
			c.doubts = map[byte]*doubt{'.': {}, ',': {}}
		}
		d := c.doubts[s.mark]
		d.elements = append(d.elements, int32(c.len()))
		if d.example == "" {
			d.example = string(text)
		}
	case c.mark == 0:
		c.mark = s.mark
	default:
		c.fail(c.len(), "%s does not go with the decimal mark %q of the other numbers; write them all one way",
			excerpt(string(text)), string(c.mark))
	}
	c.grouped = c.grouped || s.grouped
	return s.value
}

// settleDoubts decides what the numbers like 1,234 are, from the rest of the column.
func (c *column) settleDoubts(values []float64) {
	decimal := cmp.Or(c.mark, c.stated)
	for _, mark := range []byte{',', '.'} {
		d := c.doubts[mark]
		// Between commas, 1.234 is too likely a decimal to be made 1234 by the model's word alone.
		stated := decimal != 0 && decimal == c.stated && (c.separator != ',' || c.mark != 0)
		switch {
		case d == nil || d.elements == nil || mark == decimal:
		case mark == '.' && decimal == 0 && c.separator != ';':
		case stated || c.grouped || mark == ',' && c.separator == ',' && hasOtherFraction(values, d.elements):
			for _, i := range d.elements {
				values[i] = math.Round(values[i] * 1000)
			}
		default:
			whole := strings.Replace(d.example, string(mark), "", 1)
			fraction := strings.Replace(d.example, string(mark), ".", 1)
			c.fail(int(d.elements[0]), "%s is ambiguous: it could be %s or %s; "+
				`state the decimal mark in the model, as in data "file.csv" decimal "," { … }, `+
				"or save the column without thousands separators, or with four decimals",
				excerpt(d.example), whole, fraction)
		}
	}
}

// hasOtherFraction reports whether a value outside the sorted indices is not whole.
func hasOtherFraction(values []float64, indices []int32) bool {
	for i, v := range values {
		if v > math.Floor(v) {
			if _, listed := slices.BinarySearch(indices, int32(i)); !listed {
				return true
			}
		}
	}
	return false
}

// finish completes an array that has its name and shape.
func (c *column) finish(a Array) result {
	a.Numbers = c.block
	if len(c.full) > 0 {
		a.Numbers = slices.Concat(append(c.full, c.block)...)
	}
	c.full, c.block = nil, nil
	switch {
	case c.fault != "":
	case c.labels != nil:
		a.Labels, a.Ordered = c.sortLabels(a.Numbers)
		a.Warning = a.lookalikes()
	case c.dates != nil:
		if at, err := c.dates.settle(a.Numbers); err != nil {
			c.fail(at, "%v", err)
		}
	default:
		c.settleDoubts(a.Numbers)
	}
	if c.fault != "" {
		return result{err: fmt.Errorf("%s: %s", a.Place(c.faultAt), c.fault)}
	}
	return result{array: &a}
}
