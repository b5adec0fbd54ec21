package data

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Struct is a source with the exported fields of a struct, or with a column for each field
// of a slice of structs. A tag such as `mcl:"dose"` renames a field, and `mcl:"-"` hides it.
// Names match as a table's columns do, and the fields hold what [Values] takes.
func Struct(name string, value any) Source { return goStruct{name, reflect.ValueOf(value)} }

type goStruct struct {
	name  string
	value reflect.Value
}

func (g goStruct) Name() string { return g.name }

func (g goStruct) Read(ctx context.Context, wants []Want) (*Set, error) {
	value := reflect.Indirect(g.value)
	if !value.IsValid() {
		return nil, fmt.Errorf("%s is nil, but must be a struct or a slice of structs", g.name)
	}
	record, isTable := value.Type(), value.Kind() == reflect.Slice || value.Kind() == reflect.Array
	if isTable {
		if record = record.Elem(); record.Kind() == reflect.Pointer {
			record = record.Elem()
		}
	}
	if record.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%s is a %s, but must be a struct or a slice of structs", g.name, value.Type())
	}
	names, paths := dataFields(record)
	set := &Set{names: names, results: map[Want]result{}}
	for _, w := range wants {
		found := fieldsCalled(w.Name, names)
		if len(found) > 1 {
			set.results[w] = result{err: fmt.Errorf("%s has more than one field that could be %s", g.name, w.Name)}
		}
		if len(found) != 1 {
			continue
		}
		own := Want{Name: names[found[0]], Labels: w.Labels}
		all := newFields([]Want{own})
		c := copier{ctx, all[decode(own.Name)]}
		if isTable {
			c.list(value.Len(), func(i int) { c.value(fieldAt(value.Index(i), paths[found[0]])) })
		} else {
			c.value(fieldAt(value, paths[found[0]]))
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r := all.set(g.name, nil, []Want{own}).results[own]
		if set.results[w] = r; r.array != nil {
			r.array.Exact = own.Name == w.Name
		}
	}
	return set, nil
}

// dataFields lists the fields that hold data, with those of embedded structs.
func dataFields(record reflect.Type) (names []string, paths [][]int) {
	var hidden []int
	for _, f := range reflect.VisibleFields(record) {
		tag := f.Tag.Get("mcl")
		switch {
		case hidden != nil && len(f.Index) > len(hidden) && slices.Equal(f.Index[:len(hidden)], hidden):
		case tag == "-":
			hidden = f.Index
		case f.IsExported():
			names, paths = append(names, cmp.Or(tag, f.Name)), append(paths, f.Index)
		}
	}
	return names, paths
}

// fieldsCalled returns the positions of a name or, failing that, of those that differ from it only in case.
func fieldsCalled(name string, names []string) (found []int) {
	exact := slices.Contains(names, name)
	for i, other := range names {
		if other == name || !exact && strings.EqualFold(other, name) {
			found = append(found, i)
		}
	}
	return found
}

// fieldAt returns the zero Value, which is missing data, if the way to the field has a nil pointer.
func fieldAt(record reflect.Value, path []int) (field reflect.Value) {
	if record = reflect.Indirect(record); record.IsValid() {
		field, _ = record.FieldByIndexErr(path)
	}
	return field
}
