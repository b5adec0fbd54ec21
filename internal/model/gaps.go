package model

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A column is what is known of a variable that holds data from outside the model, or has gaps from such data.
type column struct {
	// place says where element i came from. Of a computed array it knows only the missing elements.
	place   func(i int) string
	missing bool // some elements are missing, and hold NaN
}

func countNaN(x ad.Value) (n int) {
	for _, number := range x.Floats() {
		if math.IsNaN(number) {
			n++
		}
	}
	return n
}

// A cause is a missing element of a column.
type cause struct {
	column *column
	at     int
}

// causes returns, for each NaN in x, the missing value among those read for it that explains it.
// A NaN with none, such as the logarithm of a negative number, is a fault and not a gap.
func causes(x ad.Value, gaps []value) map[int]cause {
	numbers, found := x.Floats(), map[int]cause{}
	var unaligned cause // a gap in an array of another size may have spread anywhere
	for _, gap := range gaps {
		column, read, positions := gap.origin.variable.column, gap.Array.Floats(), gap.origin.positions().Floats()
		for i, at := range positions {
			switch {
			case !math.IsNaN(read[i]) || column == nil || column.place(int(at)) == "":
			case len(read) != len(numbers):
				unaligned = cmp.Or(unaligned, cause{column, int(at)})
			case math.IsNaN(numbers[i]):
				found[i] = cause{column, int(at)}
			}
		}
	}
	for i := 0; unaligned.column != nil && i < len(numbers); i++ {
		if math.IsNaN(numbers[i]) {
			found[i] = cmp.Or(found[i], unaligned)
		}
	}
	return found
}

// inheritedGaps returns what is known of a variable that has just been computed from the given gaps.
func inheritedGaps(v *variable, gaps []value) *column {
	if !hasNaN(v.value.Array) {
		return nil
	}
	found, earlier := causes(v.value.Array, gaps), v.column
	if len(found) == 0 {
		return earlier
	}
	return &column{missing: true, place: func(i int) string {
		if c, ok := found[i]; ok {
			return "computed from " + strings.TrimPrefix(c.column.place(c.at), "computed from ")
		}
		if earlier != nil {
			return earlier.place(i)
		}
		return ""
	}}
}

// callThroughGaps calls a function of the library so that a missing value stays
// missing, also where arithmetic on NaN would make a number of it or refuse it.
func callThroughGaps(entry *stdlib.Entry, env stdlib.Env, args []stdlib.Arg) (stdlib.Value, error) {
	var read []stdlib.Arg
	switch {
	case !env.SkipMissing:
	case entry.Name == "where" && len(args) > 0 && args[0].Name == "":
		read = args[:1]
	case entry.Name == "pow":
		read = args
	}
	var gaps []ad.Value
	for i, arg := range read {
		if hasArray := arg.Array.Valid(); hasArray && hasNaN(arg.Array) {
			gaps, read[i].Array = append(gaps, isNaN(arg.Array)), withoutNaN(arg.Array)
		}
	}
	result, err := entry.Call(env, args)
	for i := 0; err == nil && i < len(gaps); i++ {
		result.Array = ad.Where(gaps[i], ad.Scalar(math.NaN()), result.Array)
	}
	return result, err
}

// checkGaps refuses an observed NaN that no missing value accounts for, and a sum or the like of missing values.
func checkGaps(e lang.Expr, left value, gaps []value) error {
	numbers, found := left.Array.Floats(), causes(left.Array, gaps)
	for _, gap := range gaps {
		if len(gap.Array.Floats()) != len(numbers) {
			return gapError(e, gap)
		}
	}
	for i, x := range numbers {
		if math.IsNaN(x) && found[i].column == nil {
			return lang.Errorf(e, "%s is not a number", left.subject(e, i)).
				WithHelp("look for the logarithm or root of a negative number, or for 0 / 0")
		}
	}
	return nil
}

// gapNotes says what has become of the missing observations.
func (p *Problem) gapNotes() (notes []string) {
	var names []string
	leftOut, imputed := map[string]int{}, map[string]int{}
	for _, t := range p.terms {
		if !t.likelihood || !t.left.Array.Valid() || !hasNaN(t.left.Array) {
			continue
		}
		name := quoted(t.at.(*lang.Tilde).Left)
		if t.left.origin != nil {
			name = t.left.origin.variable.name
		}
		if leftOut[name] == 0 {
			names = append(names, name)
		}
		leftOut[name] += countNaN(t.left.Array)
	}
	for _, param := range p.parameters {
		imputed[param.name] = len(param.names)
	}
	for _, name := range names {
		notes = append(notes, fmt.Sprintf("missing values of %s: %d left out of the likelihood, %d imputed", name, leftOut[name]-imputed[name], imputed[name]))
	}
	return notes
}
