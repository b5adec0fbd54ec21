package model

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/lang"
)

// The functions here put values into the words of messages.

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

// subject names element i, counted over all iterations, of the value of an expression.
func (v value) subject(e lang.Node, i int) string {
	switch {
	case v.origin != nil && v.origin.variable.frame.loop == nil:
		positions := v.origin.positions()
		if encloses(positions.Loop(), v.Array.Loop()) {
			positions = positions.In(v.Array.Loop())
		}
		return v.origin.variable.element(int(positions.Floats()[i]))
	case v.Array.Rank() == 0:
		return withPlace(quoted(e), v.rowPlace(i))
	}
	return withPlace(elementName("element ", v.Array.Shape(), v.axes, i%v.Array.Size())+" of "+quoted(e), v.rowPlace(i))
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
