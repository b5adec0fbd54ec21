package cli

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/posterior"
)

// jsonFlag is for commands whose result a program may read.
type jsonFlag struct {
	JSON bool `help:"Print the result as one JSON object."`
}

func (f jsonFlag) wantsJSON() bool { return f.JSON }

// A number is a float64 that JSON can hold even if it is not finite.
type number = posterior.Number

// encodeJSON returns one line of JSON.
func encodeJSON(result any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(result)
	return text.String(), err
}

// printJSON writes a result to standard output.
func (c *console) printJSON(result any) error {
	text, err := encodeJSON(result)
	if err != nil {
		return err
	}
	return c.print(text)
}

// list joins slices into one that JSON shows as a list, never as null.
func list[T any](parts ...[]T) []T { return append([]T{}, slices.Concat(parts...)...) }
