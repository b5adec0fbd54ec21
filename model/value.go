package model

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A value is the result of an expression, with what is known of it beyond its numbers.
type value struct {
	stdlib.Value
	label  *lang.String // set, alone, for a quoted label
	axes   []*size      // nil, or for each axis its named size or nil
	levels *size        // set if the numbers are positions among this size's labels
	origin *origin      // set if it is a variable, or part of one
	factor bool         // it is diag(v) or a Cholesky factor, for which * is likely a slip
}

func array(x ad.Value) value { return value{Value: stdlib.Value{Array: x}} }

func (v value) axis(i int) *size {
	if v.axes == nil {
		return nil
	}
	return v.axes[i]
}

// shapedLike gives v the named sizes of the first of others that has its shape.
func (v value) shapedLike(others ...value) value {
	for _, other := range others {
		if v.axes == nil && v.Array.Valid() && slices.Equal(v.Array.Shape(), other.Array.Shape()) {
			v.axes = other.axes
		}
	}
	return v
}

// describe returns the type of v in the user's words: real[J] (J = 18).
func (v value) describe() string {
	switch {
	case v.label != nil:
		return "a label"
	case v.Dist != nil:
		return "a distribution"
	case v.Dists != nil:
		return "a list of distributions"
	case v.Func != nil:
		return "a function"
	}
	return describeShape(v.Array.Shape(), v.axes)
}

func describeShape(shape []int, axes []*size) string {
	if len(shape) == 0 {
		return "a number"
	}
	var lengths, known []string
	for i, n := range shape {
		if axes == nil || axes[i] == nil {
			lengths = append(lengths, strconv.Itoa(n))
			continue
		}
		lengths = append(lengths, axes[i].name)
		if fact := fmt.Sprintf("%s = %d", axes[i].name, n); !slices.Contains(known, fact) {
			known = append(known, fact)
		}
	}
	text := "real[" + strings.Join(lengths, ", ") + "]"
	if known != nil {
		text += " (" + strings.Join(known, ", ") + ")"
	}
	return text
}

// A size is a named length, such as N. One that index(J) binds has a label for each position.
type size struct {
	name   string
	length int
	source string // what fixed the length, for messages
	labels []string
	index  *variable // the first variable whose values are these labels
	listed bool      // the model gives the labels and their order
	// wholeColumns has the labels of each column that these were read from, if the data is one group of its rows.
	wholeColumns [][]string
}

// inSomeGroup reports whether the data is one group of rows, and any of the groups has the label.
func (s *size) inSomeGroup(label string) bool {
	return s != nil && slices.ContainsFunc(s.wholeColumns, func(labels []string) bool { return slices.Contains(labels, label) })
}

// positional reports whether the labels are 1, 2, and so on.
func (s *size) positional() bool {
	for i, label := range s.labels {
		if n, err := strconv.ParseFloat(label, 64); err != nil || n != float64(i+1) {
			return false
		}
	}
	return true
}

// confusable reports whether a number could be taken for a label as well as for a position.
func (s *size) confusable() bool {
	return s != nil && !s.positional() && !slices.ContainsFunc(s.labels, func(label string) bool {
		_, err := strconv.ParseFloat(label, 64)
		return err != nil
	})
}

// position returns where a quoted label stands, from 1.
func (s *size) position(label *lang.String) (ad.Value, error) {
	if s == nil || s.labels == nil {
		return ad.Value{}, lang.Errorf(label, "%q is a label, but there are no labels here", label.Value).
			WithHelp("labels come from data that is declared like g: index(J)[N]")
	}
	if i := slices.Index(s.labels, label.Value); i >= 0 {
		return ad.Scalar(float64(i + 1)), nil
	}
	return ad.Value{}, suggest(lang.Errorf(label, "%s has no label %q", s.index.name, label.Value), label.Value, s.labels)
}

// suggest adds the nearest of the candidates to an error, or else a few of them.
func suggest(err *lang.Error, name string, candidates []string) *lang.Error {
	if near := lang.Nearest(name, candidates); near != "" {
		return err.WithHelp("did you mean %q?", near)
	}
	const most = 12
	var listed []string
	for _, candidate := range candidates {
		if text := strconv.Quote(candidate); !slices.Contains(listed, text) {
			if len(listed) == most {
				listed = append(listed, "and more")
				break
			}
			listed = append(listed, text)
		}
	}
	if listed == nil {
		return err
	}
	return err.WithHelp("there are %s", strings.Join(listed, ", "))
}

// elementName names element i of an array: theta[2], L[2,1], a[Aitkin].
func elementName(name string, shape []int, axes []*size, i int) string {
	if len(shape) == 0 {
		return name
	}
	indices := make([]string, len(shape))
	for axis, n := range slices.Backward(shape) {
		if indices[axis] = strconv.Itoa(i%n + 1); axes != nil && axes[axis] != nil && axes[axis].labels != nil {
			indices[axis] = axes[axis].labels[i%n]
		}
		i /= n
	}
	return name + "[" + strings.Join(indices, ",") + "]"
}

// An origin says which elements of a variable a value consists of.
type origin struct {
	variable *variable
	// part returns the position in the variable of each element. It is nil for the whole variable.
	part func() ad.Value
}

func (o *origin) positions() ad.Value {
	if o.part != nil {
		return o.part()
	}
	whole := o.variable.value.Array
	return counting(0, whole.Size()).Reshape(whole.Shape()...)
}

// positionsOf returns the positions of a part, at a cost that does not grow with the whole variable.
func (o *origin) positionsOf(part selection) ad.Value {
	if o.part != nil {
		return part.of(o.part())
	}
	positions := make([]float64, len(part.index))
	for i, at := range part.index {
		positions[i] = float64(at)
	}
	return ad.Vector(positions...).Split(part.loop, part.shape...)
}

// counting returns the n whole numbers from first.
func counting(first float64, n int) ad.Value {
	if n > ad.MaxSize {
		panic(ad.ErrTooLarge)
	}
	x := make([]float64, n)
	for i := range x {
		x[i] = first + float64(i)
	}
	return ad.Vector(x...)
}

// subject names element i, counted over all iterations, of the value of an expression.
func (v value) subject(e lang.Node, i int) string {
	switch {
	case v.origin != nil && v.origin.variable.frame.loop == nil:
		return v.origin.variable.element(int(v.origin.positions().Floats()[i]))
	case v.Array.Rank() == 0:
		return quoted(e)
	}
	return elementName("element ", v.Array.Shape(), v.axes, i%v.Array.Size()) + " of " + quoted(e)
}

// quoted returns the source text of a node, shortened to fit in a sentence.
func quoted(n lang.Node) string {
	text := []rune(strings.Join(strings.Fields(n.Where().Text()), " "))
	if len(text) > 40 {
		return string(text[:37]) + "..."
	}
	return string(text)
}

func formatNumber(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strings.NewReplacer("+Inf", "inf", "-Inf", "-inf").Replace(strconv.FormatFloat(x, 'g', -1, 64))
}

func isWhole(x float64) bool { return x == math.Trunc(x) && !math.IsInf(x, 0) }

// isNaN returns 1 where x is NaN, and 0 elsewhere.
func isNaN(x ad.Value) ad.Value { return not(x.Equal(x)) }

func not(x ad.Value) ad.Value { return ad.Scalar(1).Sub(x) }

func hasNaN(x ad.Value) bool { return slices.ContainsFunc(x.Floats(), math.IsNaN) }
