package trace

import (
	"math"
	"slices"
	"strconv"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// amongLabels turns a quoted label into its position, and refuses a number that looks like a label.
func amongLabels(v value, e lang.Expr, labels *model.Dim) (value, error) {
	if v.label != nil {
		position, err := positionOf(v.label, labels)
		if err != nil && inSomeGroup(labels, v.label.Value) && !labels.Listed {
			// It stands between two of this group's labels, and so equals none.
			all, _ := sortedAs(labels.WholeColumns, slices.Concat(labels.Labels, []string{v.label.Value}))
			before := slices.Index(all, v.label.Value)
			return array(ad.Scalar(float64(before) + 0.5)), nil
		}
		return array(position), err
	}
	if _, literal := e.(*lang.Number); literal && isConfusable(labels) {
		return v, lang.Errorf(e,
			"the labels of %s are numbers other than 1 to %d, so %s could be a label or a position",
			labels.Index, labels.Length, model.Quoted(e)).WithHelp("for the label, write %q", model.Quoted(e))
	}
	return v, nil
}

// positionOf returns where a quoted label stands, from 1.
func positionOf(label *lang.String, among *model.Dim) (ad.Value, error) {
	if !among.IsLabelled() {
		err := lang.Errorf(label, "%q is a label, but there are no labels here", label.Value)
		if _, fault := data.ParseDate(label.Value); fault == nil {
			return ad.Value{}, err.WithHelp("for the day, write date(%q)", label.Value)
		}
		return ad.Value{}, err.WithHelp("labels come from data that is declared like g: index(J)[N]")
	}
	if i := slices.Index(among.Labels, label.Value); i >= 0 {
		return ad.Scalar(float64(i + 1)), nil
	}
	err := lang.Errorf(label, "%s has no label %q", among.Index, label.Value)
	return ad.Value{}, model.Suggest(err, label.Value, among.Labels)
}

// needLevels refuses labels among which an assignment has put some other number.
func needLevels(v value, e lang.Expr) error {
	if v.levels == nil {
		return nil
	}
	numbers := v.Array.Floats()
	i := slices.IndexFunc(numbers, func(x float64) bool {
		return !math.IsNaN(x) && (!isWhole(x) || x < 1 || x > float64(v.levels.Length))
	})
	if i < 0 {
		return nil
	}
	return lang.Errorf(e, "%s is %s, which is the position of no label of %s",
		v.subject(e, i), model.FormatNumber(numbers[i]), v.levels.Index)
}

// isConfusable reports whether a number could be taken for a label as well as for a position.
func isConfusable(d *model.Dim) bool {
	return d.IsLabelled() && !d.Positional() && !slices.ContainsFunc(d.Labels, func(label string) bool {
		_, err := strconv.ParseFloat(label, 64)
		return err != nil
	})
}

// inSomeGroup reports whether the data is one group of rows, and any of the groups has the label.
func inSomeGroup(d *model.Dim, label string) bool {
	hasLabel := func(labels []string) bool { return slices.Contains(labels, label) }
	return d.IsLabelled() && slices.ContainsFunc(d.WholeColumns, hasLabel)
}

// sortedAs puts labels in the order of whole columns, which one group's rows may be too few to show.
func sortedAs(columns [][]string, labels []string) (sorted []string, ordered bool) {
	all, ordered := data.SortLabels(slices.Concat(labels, slices.Concat(columns...)))
	if !ordered {
		return data.SortLabels(labels)
	}
	wanted := model.PositionsOf(labels)
	return slices.DeleteFunc(all, func(label string) bool {
		_, ok := wanted[label]
		return !ok
	}), true
}
