package mcl

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/posterior"
)

// A number is a float64 that JSON can hold even if it is not finite.
type number = posterior.Number

func numbers(values []float64) []number {
	return list(convert(values, func(x float64) number { return number(x) }))
}

// list returns a slice that JSON shows as a list, never as null.
func list[T any](items []T) []T { return append([]T{}, items...) }

// marshal leaves it to the caller's encoder whether to escape HTML.
func marshal[T any](value T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// MarshalJSON gives a number, or lists within lists. The zero Array is null.
func (a Array) MarshalJSON() ([]byte, error) {
	size := posterior.Var{Shape: a.Shape}.Size()
	switch {
	case len(a.Shape) == 0 && len(a.Values) == 0:
		return []byte("null"), nil
	case size != len(a.Values) || len(a.Shape) > 0 && slices.Min(a.Shape) < 0:
		return nil, fmt.Errorf("an array of shape %v cannot have %d values", a.Shape, len(a.Values))
	case len(a.Shape) == 0:
		return marshal(number(a.Values[0]))
	case len(a.Shape) == 1:
		return marshal(numbers(a.Values))
	}
	rows := make([]Array, a.Shape[0])
	for i := range rows {
		width := size / len(rows)
		rows[i] = Array{a.Shape[1:], a.Values[i*width:][:width]}
	}
	return marshal(rows)
}

// MarshalJSON implements [json.Marshaler].
func (v Variable) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Name   string   `json:"name"`
		Array  Array    `json:"value"`
		Labels []string `json:"labels,omitempty"`
	}{v.Name, v.Array, v.Labels})
}

// MarshalJSON implements [json.Marshaler].
func (t Table) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Columns []string   `json:"columns"`
		Rows    [][]number `json:"rows"`
	}{list(t.Columns), list(convert(t.Rows, numbers))})
}

// MarshalJSON implements [json.Marshaler].
func (c Column) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Name   string   `json:"name"`
		Values []number `json:"values"`
		Labels []string `json:"labels,omitempty"`
		IsDate bool     `json:"is_date"`
	}{c.Name, numbers(c.Values), c.Labels, c.IsDate})
}
