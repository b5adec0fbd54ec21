package trace

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// countOf returns the J of a declaration of index(J), and "" for any other statement.
func countOf(s lang.Stmt) string {
	if s, ok := s.(*lang.Declare); ok && s.Type.Name == "index" {
		return s.Type.Args[0].(*lang.Name).Name // the checker allows nothing else
	}
	return ""
}

// hasSize reports whether s declares an array with an axis of the named size.
func hasSize(s lang.Stmt, name string) bool {
	d, ok := s.(*lang.Declare)
	return ok && slices.ContainsFunc(d.Type.Sizes, func(e lang.Expr) bool { return e.Where().Text() == name })
}

// listsLabels reports whether s declares an index(J)[J], which has each label once.
func listsLabels(s *lang.Declare) bool { return hasSize(s, countOf(s)) }

// labelsFirst moves each declaration of an index(J) above the arrays of size J, which
// need its labels to find their order. It stays below whatever defines its own sizes.
func (o *outline) labelsFirst(body []lang.Stmt) []lang.Stmt {
	body = slices.Clone(body)
	sized := map[string]bool{}
	for i, s := range body {
		d, ok := s.(*lang.Declare)
		if !ok {
			continue
		}
		for _, e := range d.Type.Sizes {
			sized[e.Where().Text()] = true
		}
		count := countOf(s)
		if !sized[count] || d.Default != nil {
			continue
		}
		uses, to := o.info.Reads(s), i
		for j := i - 1; j >= 0 && countOf(body[j]) != count; j-- {
			if slices.ContainsFunc(o.info.Writes(body[j]), func(object *lang.Object) bool {
				return object.Kind != lang.DataSize && slices.Contains(uses, object)
			}) {
				break
			}
			if hasSize(body[j], count) {
				to = j
			}
		}
		copy(body[to+1:], body[to:i])
		body[to] = s
	}
	return body
}

// bindLabels turns the labels in x into positions, and binds the size of index(J) if this is its first use.
func (b *dataBlock) bindLabels(t *tracer, s *lang.Declare, x *loaded) error {
	own, codes := labelsOf(x)
	name := s.Type.Args[0].(*lang.Name)
	labels, listed, ordered := own, len(s.Type.Args) > 1, true
	if listed {
		var err error
		labels, err = listedLabels(s.Type.Args[1])
		if err != nil {
			return err
		}
	}
	if !listed && !listsLabels(s) {
		labels = b.withSubscripts(own, x)
	}
	if !listed && x.from.Array != nil && !x.from.Ordered {
		labels, ordered = data.SortLabels(labels) // keep may have dropped those that spoil the order
	}
	if !listed && x.levels != nil {
		ordered = x.levels.Ordered
	}
	if b.isUnbound(name) {
		b.defineSize(t, name.Name, len(labels), fmt.Sprintf("%s has %d labels", s.Name.Name, len(labels)))
	}
	named := b.sizeNamed(name)
	switch {
	case named == nil:
		return lang.Errorf(name, "%s is not a size", name.Name)
	case !named.IsLabelled() && named.Length != len(labels):
		return lang.Errorf(name, "%s has %d different labels, but %s is %d (%s)",
			s.Name.Name, len(labels), name.Name, named.Length, named.Source).
			WithHelp("if its values are positions already, declare it as int(1, %s)", name.Name)
	case !named.IsLabelled():
		named.Labelling = &model.Labelling{
			Labels: slices.Clone(labels), Index: s.Name.Name, Listed: listed, Ordered: ordered,
		}
		if x.from.Array != nil && x.from.AllLabels != nil {
			named.Elsewhere = len(x.from.AllLabels) - max(len(x.from.Labels), len(labels))
		}
		if b.isSized(named) && !named.Positional() {
			return lang.Errorf(name,
				"%s gives %s its labels, but an array of that size is already in order without them",
				s.Name.Name, name.Name).
				WithHelp("declare %s above the arrays of size %s", s.Name.Name, name.Name)
		}
	case x.levels != nil && b.renewed != nil && !b.trained.byName[name.Name].size().Listed:
		if unseen := unseenLabels(own, named); unseen != nil {
			return &newLabelsError{name.Name, unseen}
		}
	case listed && !slices.Equal(labels, named.Labels):
		return lang.Errorf(s.Type.Args[1], "%s already has other labels, from %s", name.Name, named.Index).
			WithHelp("list the labels once, where index(%s) is first used", name.Name)
	case !named.Listed && !b.isSized(named):
		// A second variable of the same kind, such as the away team, may bring further labels.
		labels, named.Ordered = sortedAs(named.WholeColumns, slices.Concat(named.Labels, labels))
		b.relabel(named, labels)
	}
	if x.from.Array != nil {
		b.labelColumns[named] = append(b.labelColumns[named], labelColumn{columnsOf(s)[0].Value, x.from.table})
		named.WholeColumns = append(named.WholeColumns, x.from.AllLabels)
	}
	return recode(s, x, own, codes, named)
}

// quotedSubscripts returns the labels that a model indexes by.
func quotedSubscripts(file *lang.File) (labels []string) {
	visit := func(n lang.Node) bool {
		var indices []lang.Expr
		switch n := n.(type) {
		case *lang.Index:
			indices = n.Indices
		case *lang.Assign:
			indices = n.Indices
		}
		for _, e := range indices {
			if label, ok := e.(*lang.String); ok {
				labels = append(labels, label.Value)
			}
		}
		return true
	}
	walkFile(file, visit)
	return labels
}

// withSubscripts adds to the labels of one group of rows those that the model indexes by and only other groups have.
func (b *dataBlock) withSubscripts(labels []string, x *loaded) []string {
	for _, label := range b.subscripts {
		if x.from.Array != nil && slices.Contains(x.from.AllLabels, label) && !slices.Contains(labels, label) {
			labels, _ = sortedAs([][]string{x.from.AllLabels}, slices.Concat(labels, []string{label}))
		}
	}
	return labels
}

// labelsOf returns the distinct labels of x, and for each element its place among them, from 0.
func labelsOf(x *loaded) (labels []string, codes []float64) {
	numbers, places := x.Array.Floats(), map[float64]float64{}
	for _, n := range numbers {
		if !math.IsNaN(n) {
			places[n] = 0
		}
	}
	for i, n := range slices.Sorted(maps.Keys(places)) {
		places[n] = float64(i)
		switch {
		case x.from.Array != nil:
			labels = append(labels, x.from.Labels[int(n)])
		case x.levels != nil:
			labels = append(labels, x.levels.Labels[int(n)-1])
		default:
			labels = append(labels, model.FormatNumber(n))
		}
	}
	if x.from.Array != nil && len(labels) == len(x.from.Labels) {
		return labels, numbers
	}
	codes = slices.Clone(numbers)
	for i, n := range numbers {
		if !math.IsNaN(n) {
			codes[i] = places[n]
		}
	}
	return labels, codes
}

func listedLabels(e lang.Expr) (labels []string, err error) {
	list, ok := e.(*lang.List)
	if !ok {
		return nil, lang.Errorf(e, `the labels must be written as a list, like ["low", "high"]`)
	}
	seen := map[string]bool{}
	for _, item := range list.Items {
		label := item.Where().Text()
		if text, ok := item.(*lang.String); ok {
			label = text.Value
		}
		if seen[label] {
			return nil, lang.Errorf(item, "the label %q is listed twice", label)
		}
		labels, seen[label] = append(labels, label), true
	}
	return labels, nil
}

func recode(s *lang.Declare, x *loaded, own []string, codes []float64, named *model.Dim) error {
	positions, translated := model.PositionsOf(named.Labels), make([]float64, len(own))
	for code, label := range own {
		at, known := positions[label]
		if !known {
			place := x.place(slices.Index(codes, float64(code)))
			return model.Suggest(lang.Errorf(s.Type, "%q (%s) is not among the labels of %s",
				label, place, named.Name), label, named.Labels)
		}
		translated[code] = float64(at + 1)
	}
	x.Array, x.levels = ad.Const(translate(codes, 0, translated), x.Array.Shape()...), named
	return nil
}

// translate looks up each code, which counts from first, in a table. Missing codes stay missing.
func translate(codes []float64, first int, table []float64) []float64 {
	out := slices.Clone(codes)
	for i, code := range codes {
		if !math.IsNaN(code) {
			out[i] = table[int(code)-first]
		}
	}
	return out
}

// isSized reports whether some array already has one element for each label.
func (b *dataBlock) isSized(named *model.Dim) bool {
	return slices.ContainsFunc(b.scope.variables, func(v *variable) bool {
		return slices.Contains(v.value.axes, named)
	})
}

// relabel gives a size new labels, which include all that are in use, and renumbers the variables that hold them.
func (b *dataBlock) relabel(named *model.Dim, labels []string) {
	positions, table := model.PositionsOf(labels), make([]float64, len(named.Labels))
	for i, label := range named.Labels {
		table[i] = float64(positions[label] + 1)
	}
	for _, v := range b.scope.variables {
		if v.value.levels == named {
			x := v.whole().Array
			v.value.Array = ad.Const(translate(x.Floats(), 1, table), x.Shape()...)
		}
	}
	named.Labels = labels
	b.resize(named, len(labels))
}
