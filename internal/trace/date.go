package trace

import (
	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/lang"
)

// dateOrder returns the order that a type of dates states, if any.
func dateOrder(typ *lang.Type) data.DateOrder {
	if typ.Args == nil {
		return data.AnyOrder
	}
	return data.DateOrder(typ.Args[0].(*lang.String).Value) // the checker allows nothing else
}

// dateValue evaluates date("2024-01-31").
func dateValue(text *lang.String) (value, error) {
	days, err := data.ParseDate(text.Value)
	if err != nil {
		return value{}, lang.Errorf(text, "%w", err).WithHelp(`write it like "2024-01-31" or "2024-01-31 14:30"`)
	}
	return array(ad.Scalar(days)), nil
}
