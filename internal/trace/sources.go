package trace

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A table is a source that has been read.
type table struct {
	name string
	*data.Contents
	decimal byte // the mark that it was read with
	anyName bool // it stands in for whichever file a declaration names, as new rows do
}

// Get returns the array for a want, which need not state the decimal mark.
func (t table) Get(w data.Want) (*data.Array, error) {
	w.Decimal = t.decimal
	return t.Contents.Get(w)
}

// tables is all the data that a model is bound to.
type tables []table

// A found is an array with the table that it came from.
type found struct {
	*data.Array
	table table
	whole bool // it is all of a table that has no header
}

// rows returns the length of the first axis. A lone number is one row.
func (f found) rows() int { return model.Product(f.Shape[:min(1, len(f.Shape))]...) }

// columnsOf returns the names that a declaration reads.
func columnsOf(s *lang.Declare) []*lang.String {
	if s.From != nil {
		return s.From
	}
	return []*lang.String{{Span: s.Name.Span, Value: s.Name.Name}}
}

// wantOf returns how a declaration reads one of its columns.
func wantOf(s *lang.Declare, column *lang.String) data.Want {
	want := data.Want{Name: column.Value, Labels: s.Type.Name == "index", Column: column.Column}
	if s.Type.Name == "date" {
		want.Dates = dateOrder(s.Type)
	}
	return want
}

// wantsOf returns what the declarations of a data block may use.
func wantsOf(declarations []*lang.Declare) (wants []data.Want) {
	for _, s := range declarations {
		for _, column := range columnsOf(s) {
			wants = append(wants, wantOf(s, column))
		}
		if mayTakeWhole(s) {
			wants = append(wants, wholeWant(s))
		}
		for _, name := range sizeNames(s.Type) {
			wants = append(wants, data.Want{Name: name})
		}
	}
	return wants
}

// wants returns those of the model, with the decimal mark that it states.
func (o *outline) wants() []data.Want {
	wants := wantsOf(o.declarations)
	for i := range wants {
		wants[i].Decimal = decimalMark(o.file)
	}
	return wants
}

// decimalMark returns the mark that a model states, or 0.
func decimalMark(file *lang.File) byte {
	if file.Decimal == nil {
		return 0
	}
	return file.Decimal.Value[0]
}

// readTables reads that from each source.
func (o *outline) readTables(ctx context.Context, sources []data.Source) (all tables, err error) {
	wants := o.wants()
	for _, source := range sources {
		set, err := source.Read(ctx, wants)
		if err != nil {
			return nil, err
		}
		all = append(all, table{name: source.Name(), Contents: set, decimal: decimalMark(o.file)})
	}
	return all, nil
}

// sizeNames returns the bare names that a type uses as sizes.
func sizeNames(typ *lang.Type) (names []string) {
	sizes := typ.Sizes
	if typ.Name == "index" {
		sizes = append(slices.Clone(sizes), typ.Args[0])
	}
	for _, e := range sizes {
		if name, ok := e.(*lang.Name); ok {
			names = append(names, name.Name)
		}
	}
	return names
}

// firstSize returns the name of a declaration's first size, if that is a bare name.
func firstSize(s *lang.Declare) string {
	if len(s.Type.Sizes) > 0 {
		if name, ok := s.Type.Sizes[0].(*lang.Name); ok {
			return name.Name
		}
	}
	return ""
}

// baseName returns the last part of a path, whichever system it was written for.
func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// mostFaults is as many as [together] lists. Each looks through all the names for a near one.
const mostFaults = 10

// findAll reports together the declarations whose data is absent or unreadable.
func (b *dataBlock) findAll() error {
	var faults []error
	var needed []string
	var first lang.Node
	for _, s := range b.body {
		if len(faults) == mostFaults && b.tables != nil {
			break
		}
		if s, ok := s.(*lang.Declare); ok && !b.set[s.Name.Name].Valid() {
			if _, err := b.columns(s); err != nil {
				faults, needed, first = append(faults, err), append(needed, s.Name.Name),
					cmp.Or[lang.Node](first, s.Name)
			}
		}
	}
	if faults != nil && b.tables == nil {
		return lang.Errorf(first, "the model needs %s, but it has been given no data", strings.Join(needed, ", ")).
			WithHelp(`pass a file with --data, or name one in the model: data "file.csv" { ... }`)
	}
	if faults != nil {
		return together(faults)
	}
	return b.checkHeadless()
}

// columns returns the arrays that a declaration reads, or none if its default stands.
func (b *dataBlock) columns(s *lang.Declare) ([]found, error) {
	return b.findColumns(s, s.Default != nil)
}

// findColumns returns the arrays that a declaration reads. If they are optional, they may all be absent.
func (b *dataBlock) findColumns(s *lang.Declare, optional bool) (columns []found, err error) {
	if b.program.isDerived(s) {
		return nil, nil
	}
	var lacking *lang.String
	for _, name := range columnsOf(s) {
		f, err := b.tables.find(s, name)
		switch {
		case err != nil:
			return nil, err
		case f.Array == nil:
			lacking = cmp.Or(lacking, name)
		case len(s.From) > 1 && (len(f.Shape) != 1 || columns != nil && f.Shape[0] != columns[0].Shape[0] ||
			s.Type.Name == "index"):
			return nil, lang.Errorf(name,
				"the columns of a matrix must be equally long lists of numbers, but %s is not", name.Value)
		default:
			columns = append(columns, f)
		}
	}
	if lacking != nil && (columns != nil || !optional) {
		return nil, b.tables.absent(s, lacking)
	}
	return columns, nil
}

// find returns the one array that a declaration means by a name, or none.
func (all tables) find(s *lang.Declare, name *lang.String) (found, error) {
	want := wantOf(s, name)
	var matches []found
	for _, t := range all.named(s.In) {
		a, err := t.Get(want)
		if err != nil {
			return found{}, lang.Errorf(name, "%w", err)
		}
		if a != nil {
			matches = append(matches, found{Array: a, table: t})
		}
	}
	narrow := func(keep func(found) bool) {
		if slices.ContainsFunc(matches, keep) {
			matches = slices.DeleteFunc(matches, func(f found) bool { return !keep(f) })
		}
	}
	narrow(func(f found) bool { return f.Exact })
	narrow(func(f found) bool { return want.Column > 0 && f.table.Headless })
	// A table with one row for each label describes the groups, and only index(J)[J] means that one.
	narrow(func(f found) bool { return want.Labels && (len(f.Labels) == len(f.Numbers)) == listsLabels(s) })
	if len(matches) > 1 {
		return found{}, lang.Errorf(name, "%s is in both %s and %s",
			name.Value, matches[0].table.name, matches[1].table.name).
			WithHelp("say which is meant: from %s in %q", afterFrom(name), baseName(matches[0].table.name))
	}
	if matches == nil {
		return all.findWhole(s)
	}
	return matches[0], nil
}

// afterFrom returns a column as it would stand after from.
func afterFrom(column *lang.String) string {
	if column.Column > 0 {
		return strconv.Itoa(column.Column)
	}
	return strconv.Quote(column.Value)
}

// named returns the tables that an in clause can mean.
func (all tables) named(in *lang.String) tables {
	if in == nil || len(all) > 0 && all[0].anyName {
		return all
	}
	if i := slices.IndexFunc(all, func(t table) bool { return t.name == in.Value }); i >= 0 {
		return all[i : i+1]
	}
	return slices.DeleteFunc(slices.Clone(all), func(t table) bool { return baseName(t.name) != baseName(in.Value) })
}

// absent reports a name that no table has.
func (all tables) absent(s *lang.Declare, name *lang.String) error {
	var files, names []string
	for _, t := range all.named(s.In) {
		files, names = append(files, t.name), append(names, t.Names()...)
	}
	if files == nil && s.In != nil {
		return lang.Errorf(s.In, "%s is not among the data files", s.In.Value).
			WithHelp("--data replaces all the files that the model names, so pass this one too")
	}
	err := lang.Errorf(name, "there is no %s in %s", name.Value, strings.Join(files, " or "))
	if name.Column > 0 {
		return err.WithHelp("columns count from 1, and only a table in a text file has them by number")
	}
	if i := slices.IndexFunc(all.named(s.In), func(t table) bool { return t.Headless }); i >= 0 {
		return err.WithHelp("%s has no header: %s", files[i], headlessHelp)
	}
	return model.Suggest(err, name.Value, names)
}

// statedSize returns the lone number that the data gives under the name of a size.
func (all tables) statedSize(name string) (n float64, table string, ok bool) {
	for _, t := range all {
		if a, err := t.Get(data.Want{Name: name}); err == nil && a != nil && a.Exact && len(a.Shape) == 0 {
			return a.Numbers[0], t.name, true
		}
	}
	return 0, "", false
}

// Split divides the rows of the sources by the labels in a column. The model can be bound to each group's sources.
// The identity is that of the whole, with the expressions in set.
func (p *Program) Split(
	ctx context.Context, sources []data.Source, set map[string]string, column string,
) ([]data.Group, Identity, error) {
	var sizes []string
	for _, d := range p.declarations {
		if firstSize(d) != "" {
			sizes = append(sizes, firstSize(d))
		}
	}
	whole := newSplitIdentity(p.outline, set, column)
	groups, err := data.Split(ctx, whole.watch(sources), p.wants(), sizes, column)
	return groups, whole.Identity, err
}
