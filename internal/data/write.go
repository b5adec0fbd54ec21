package data

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/table"
)

// An Output is data to be written so that this package reads it back as it is.
type Output struct {
	Variables []Variable
	// Decimal is the decimal mark that the reader will be told of, or 0.
	Decimal byte
}

// A Variable is a named array, in row-major order.
type Variable struct {
	Name   string
	Shape  []int
	Values []float64
	// Labels is set if the values are positions in it, from 1.
	Labels []string
	// IsDate says that they are days since 1970-01-01.
	IsDate bool
}

// Scalars returns the text of the lone numbers, which a table has no place for.
func (s Output) Scalars() map[string]string {
	scalars := map[string]string{}
	for _, v := range s.Variables {
		if len(v.Shape) == 0 {
			scalars[v.Name] = cellOf(v, 0)
		}
	}
	return scalars
}

// WriteJSON writes the data as one object, with labels and dates as text, and numbers that read back exactly.
func (s Output) WriteJSON(w io.Writer) error {
	return s.write(w, s.Variables, func(label string) string { return label }, s.asJSON)
}

// WriteCSV writes the data as a table, without its [Output.Scalars]. The rest must be equally long vectors.
func (s Output) WriteCSV(w io.Writer) error {
	columns := slices.DeleteFunc(slices.Clone(s.Variables), func(v Variable) bool { return len(v.Shape) == 0 })
	if len(columns) == 0 {
		columns = s.Variables
	}
	for _, v := range columns {
		if len(v.Shape) > 1 || len(v.Values) != len(columns[0].Values) {
			return fmt.Errorf("%s does not fit in a table, whose columns are equally long vectors: write JSON instead",
				v.Name)
		}
	}
	return s.write(w, columns, table.Guard, s.asCSV)
}

// write encodes variables with their labels spelt plainly. A reader tidies labels, and takes some for missing values
// or for totals, so if any would not read back, all are written in the exact form.
func (s Output) write(
	w io.Writer, all []Variable, plain func(string) string, encode func([]Variable) []byte,
) error {
	if err := s.checkDates(all); err != nil {
		return err
	}
	for _, spell := range []func(string) string{plain, ExactLabel} {
		spelt := slices.Clone(all)
		for i := range spelt {
			spelt[i].Labels = slices.Clone(spelt[i].Labels)
			for k, label := range spelt[i].Labels {
				spelt[i].Labels[k] = spell(label)
			}
		}
		if text := encode(spelt); s.labelsReadBack(text, all) {
			_, err := w.Write(text)
			return err
		}
	}
	return errors.New("the data would not read back from this kind of file: write JSON instead")
}

func (s Output) checkDates(all []Variable) error {
	for _, v := range all {
		if !v.IsDate {
			continue
		}
		for _, days := range v.Values {
			if _, ok := FormatDate(days); !ok && !math.IsNaN(days) {
				return fmt.Errorf("%s is %g days from 1970, which is no date in the years 1 to 9999", v.Name, days)
			}
		}
	}
	return nil
}

func (s Output) labelsReadBack(text []byte, all []Variable) bool {
	if !slices.ContainsFunc(all, func(v Variable) bool { return v.Labels != nil }) {
		return true
	}
	wants := make([]Want, len(all))
	for i, v := range all {
		wants[i] = Want{Name: v.Name, Labels: v.Labels != nil, Decimal: s.Decimal}
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
	contents, err := File("", open).Read(context.Background(), wants)
	if err != nil {
		return false
	}
	for i, v := range all {
		if v.Labels == nil {
			continue
		}
		read, _ := contents.Get(wants[i])
		if read == nil || !slices.EqualFunc(v.Values, read.Numbers, func(position, code float64) bool {
			if math.IsNaN(position) || math.IsNaN(code) {
				return math.IsNaN(position) && math.IsNaN(code)
			}
			return v.Labels[int(position)-1] == read.Labels[int(code)]
		}) {
			return false
		}
	}
	return true
}

// cellOf returns an element as text, with a date as its number of days.
func cellOf(v Variable, i int) string {
	switch x := v.Values[i]; {
	case math.IsNaN(x):
		return "NA"
	case v.Labels != nil:
		return v.Labels[int(x)-1]
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return strconv.FormatInt(int64(x), 10)
	default:
		return table.Exactly(x)[0]
	}
}

// element returns an element as a file has it, and whether that is text.
func (s Output) element(v Variable, i int) (text string, isText bool) {
	if v.IsDate && !math.IsNaN(v.Values[i]) {
		return FormatDate(v.Values[i])
	}
	return cellOf(v, i), v.Labels != nil || math.IsInf(v.Values[i], 0)
}

func (s Output) asJSON(all []Variable) []byte {
	text := []byte("{")
	for i, v := range all {
		if i > 0 {
			text = append(text, ',')
		}
		text = s.appendJSON(fmt.Appendf(text, "\n  %s: ", jsonString(v.Name)), v, v.Shape, 0)
	}
	return append(text, "\n}\n"...)
}

// appendJSON appends the part of v that has the given shape, and is item i among such parts.
func (s Output) appendJSON(text []byte, v Variable, shape []int, i int) []byte {
	if len(shape) > 0 {
		text = append(text, '[')
		for k := range shape[0] {
			if k > 0 {
				text = append(text, ", "...)
			}
			text = s.appendJSON(text, v, shape[1:], i*shape[0]+k)
		}
		return append(text, ']')
	}
	element, isText := s.element(v, i)
	switch {
	case math.IsNaN(v.Values[i]):
		return append(text, "null"...)
	case isText:
		return append(text, jsonString(element)...)
	}
	return append(text, element...)
}

func jsonString(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always has an encoding
	return quoted
}

func (s Output) asCSV(columns []Variable) (text []byte) {
	row := make([]string, len(columns))
	for j, v := range columns {
		row[j] = csvCell(table.Guard(v.Name), len(columns))
	}
	text = fmt.Appendln(text, strings.Join(row, ","))
	for i := range columns[0].Values {
		for j, v := range columns {
			element, isText := s.element(v, i)
			if isText {
				element = csvCell(element, len(columns))
			} else if s.Decimal == ',' && threeDecimals.MatchString(element) {
				element += "0" // so that its point cannot be one between thousands
			}
			row[j] = element
		}
		text = fmt.Appendln(text, strings.Join(row, ","))
	}
	return text
}

var threeDecimals = regexp.MustCompile(`\.\d{3}$`)

// csvCell quotes more than encoding/csv does: also what a reader could take for a comment or another separator.
func csvCell(text string, columns int) string {
	special := "\"#,;|\t\r\n[{"
	if columns == 1 {
		special += " " // no comma shows that spaces do not separate the cells
	}
	if text != "" && !strings.ContainsAny(text, special) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
