package data

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"
)

// Values is a source of Go values: numbers, bools, strings and times, slices and
// arrays of them nested to any depth, and gonum vectors and matrices. NaN, nil,
// "" and the zero time are missing. Read copies what it keeps.
func Values(name string, values map[string]any) Source { return goValues{name, values} }

// vector and matrix are what is needed of gonum's mat.Vector and mat.Matrix.
type (
	vector interface {
		Len() int
		AtVec(i int) float64
	}
	matrix interface {
		Dims() (rows, columns int)
		At(i, j int) float64
	}
)

type goValues struct {
	name   string
	values map[string]any
}

func (g goValues) Name() string { return g.name }

func (g goValues) Read(ctx context.Context, wants []Want) (*Contents, error) {
	all := newFields(wants)
	names := slices.Sorted(maps.Keys(g.values))
	for _, name := range names {
		if f := all[decode(name)]; f != nil {
			copier{ctx, f}.value(reflect.ValueOf(g.values[name]))
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return all.contents(g.name, names, wants), nil
}

// copier walks a Go value into a field.
type copier struct {
	ctx context.Context
	*field
}

func (c copier) value(v reflect.Value) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		c.addText(nil)
		return
	}
	if v.NumMethod() > 0 && c.gonum(v.Interface()) {
		return
	}
	v = reflect.Indirect(v)
	switch {
	case v.Kind() == reflect.Struct && v.CanConvert(reflect.TypeFor[time.Time]()):
		t, _ := reflect.TypeAssert[time.Time](v.Convert(reflect.TypeFor[time.Time]()))
		c.addText([]byte(timeText(t)))
	case v.CanFloat():
		c.float(v.Float(), v.Type().Bits())
	case v.CanInt():
		c.addNumber(float64(v.Int()), func(b []byte) []byte { return strconv.AppendInt(b, v.Int(), 10) })
	case v.CanUint():
		c.addNumber(float64(v.Uint()), func(b []byte) []byte { return strconv.AppendUint(b, v.Uint(), 10) })
	case v.Kind() == reflect.Bool:
		c.addText([]byte(strconv.FormatBool(v.Bool())))
	case v.Kind() == reflect.String:
		c.addText([]byte(v.String()))
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		c.list(v.Len(), func(i int) { c.value(v.Index(i)) })
	default:
		c.fail("a %s is not data; give numbers, bools, strings or times, slices of them, or a mat.Matrix", v.Type())
	}
}

// timeText writes a time as a file would have it.
func timeText(t time.Time) string {
	t = t.UTC()
	switch {
	case t.IsZero():
		return ""
	case t.Equal(t.Truncate(24 * time.Hour)):
		return t.Format(time.DateOnly)
	}
	return t.Format(time.RFC3339Nano)
}

// gonum copies x if it is a vector or a matrix.
func (c copier) gonum(x any) bool {
	switch x := x.(type) {
	case vector: // first, as a vector is also a matrix of one column
		c.list(x.Len(), func(i int) { c.float(x.AtVec(i), 64) })
	case matrix:
		rows, columns := x.Dims()
		c.list(rows, func(i int) {
			c.list(columns, func(j int) { c.float(x.At(i, j), 64) })
		})
	default:
		return false
	}
	return true
}

func (c copier) float(x float64, bits int) {
	c.addNumber(x, func(b []byte) []byte { return strconv.AppendFloat(b, x, 'f', -1, bits) })
}

func (c copier) list(length int, element func(i int)) {
	if len(c.index) == maxRank {
		c.fail("lists are nested deeper than the limit of %d", maxRank)
		return
	}
	c.open()
	for i := 0; i < length && c.fault == ""; i++ {
		if i%4096 == 0 && c.ctx.Err() != nil {
			break
		}
		element(i)
	}
	c.close()
}
