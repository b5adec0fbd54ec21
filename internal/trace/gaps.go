package trace

import (
	"cmp"
	"math"
	"strings"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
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
				width := len(numbers) / len(read)
				for j := i * width; x.Rank() == 2 && x.Shape()[0] == len(read) && j < (i+1)*width; j++ {
					if math.IsNaN(numbers[j]) {
						found[j] = cause{column, int(at)} // a matrix has most likely got it from its own row
					}
				}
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
	if !model.HasNaN(v.value.Array) {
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
