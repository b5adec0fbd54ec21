package data

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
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

func (g goStruct) Read(ctx context.Context, wants []Want) (*Contents, error) {
	value := reflect.Indirect(g.value)
	if !value.IsValid() {
		return nil, fmt.Errorf("%s is nil, but must be a struct or a slice of structs", g.name)
	}
	record, isTable := value.Type(), value.Kind() == reflect.Slice || value.Kind() == reflect.Array
	if isTable {
		record = record.Elem()
		if record.Kind() == reflect.Pointer {
			record = record.Elem()
		}
	}
	if record.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%s is a %s, but must be a struct or a slice of structs", g.name, value.Type())
	}
	names, paths := dataFields(record)
	contents, index := &Contents{names: names, results: map[Want]result{}}, newNameIndex(names)
	for _, w := range wants {
		found, exact := index.find(w.Name)
		if len(found) > 1 {
			contents.results[w] = result{err: fmt.Errorf("%s has more than one field that could be %s", g.name, w.Name)}
		}
		if len(found) != 1 {
			continue
		}
		c, path := copier{ctx, &field{}}, paths[found[0]]
		c.want(w)
		if isTable {
			c.list(value.Len(), func(i int) { c.value(fieldAt(value.Index(i), path)) })
		} else {
			c.value(fieldAt(value, path))
		}
		contents.results[w] = c.finish(w, Array{Name: names[found[0]], Exact: exact, source: g.name})
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return contents, nil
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

// fieldAt returns the zero Value, which is missing data, if the way to the field has a nil pointer.
func fieldAt(record reflect.Value, path []int) (field reflect.Value) {
	record = reflect.Indirect(record)
	if record.IsValid() {
		field, _ = record.FieldByIndexErr(path)
	}
	return field
}
