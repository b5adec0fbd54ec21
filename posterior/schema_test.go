package posterior

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNamesAreReadAsVariables(t *testing.T) {
	for _, c := range []struct {
		names          string
		columns, shape []int
	}{
		{"s|a|lp__", []int{1}, nil},
		{"a[1,1]|a[1,2]|s|a[2,1]|a[2,2]", []int{0, 1, 3, 4}, []int{2, 2}},
		{"a[1,1]|a[2,1]|a[1,2]|a[2,2]", []int{0, 2, 1, 3}, []int{2, 2}}, // as Stan orders them
		{"a[2]|a[3]|a[1]", []int{2, 0, 1}, []int{3}},
		{"a[30]|a[20]", []int{0, 1}, []int{2}},
		{"a[Ely, MN]|a[Ada, MN]", []int{0, 1}, []int{2}},
		{`a["0,5"]|a["1,5"]`, []int{0, 1}, []int{2}},
		{"a[x,y]|a[z]", []int{0, 1}, []int{2}},
		{"a[1,3]|a[2,1]|a[2,3]", []int{0, 1, 2}, []int{3}},
		{"ab[1]|log(a[1:2])[1]", nil, nil},
	} {
		columns, shape := ReadSchema(strings.Split(c.names, "|")).Find("a")
		if !slices.Equal(columns, c.columns) || !slices.Equal(shape, c.shape) {
			t.Errorf("%s: got the columns %v in the shape %v, want %v in %v", c.names, columns, shape, c.columns,
				c.shape)
		}
	}
}

func TestAPartOfAVariableKeepsItsShapeAndLabels(t *testing.T) {
	labels := [][]string{{"0,5", "1"}, nil}
	schema := NewSchema(Var{Name: "s"}, Var{Name: "a", Shape: []int{2, 3}, Labels: labels, Present: []int{1, 2, 5}})
	if want := []string{"s", `a["0,5",2]`, `a["0,5",3]`, "a[1,3]"}; !slices.Equal(schema.Names(), want) {
		t.Errorf("got %q, want %q", schema.Names(), want)
	}
	d := numbered("s", "a[0,5,2]", "a[0,5,3]", "a[1,3]", "lp__")
	d.SetSchema(schema)
	part := d.Select(func(name string) bool { return strings.HasSuffix(name, ",3]") })
	want := []Var{{Name: "a", Shape: []int{2, 3}, Labels: labels, Present: []int{2, 5}, Columns: []int{0, 1}}}
	if got := part.Schema().Vars(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	part.Names[0] = "renamed"
	if _, ok := part.Schema().Var("renamed"); !ok {
		t.Error("the schema does not follow a change of the names")
	}
}

func TestEveryFileKeepsLabels(t *testing.T) {
	// A letter keeps a label from passing for a position.
	label := rapid.Map(rapid.StringOfN(rapid.RuneFrom([]rune("x1,\"[]# ")), 0, 4, -1), func(s string) string {
		return s + "y"
	})
	axis := rapid.SliceOfNDistinct(label, 1, 3, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		v := Var{Name: "a", Labels: rapid.SliceOfN(axis, 1, 3).Draw(t, "labels")}
		for _, labels := range v.Labels {
			v.Shape = append(v.Shape, len(labels))
		}
		schema := NewSchema(v)
		d := numbered(schema.Names()...)
		var plain, grouped, stan strings.Builder
		for _, err := range []error{
			d.WriteCSV(&plain, 1), WriteGroups(&grouped, []Group{{"g", d}}), d.WriteStan(&stan, 0, StanRun{}),
		} {
			if err != nil {
				t.Fatal(err)
			}
		}
		for _, text := range []string{plain.String(), grouped.String(), stan.String()} {
			read, err := ReadCSV("f", strings.NewReader(text))
			if err != nil {
				t.Fatal(err)
			}
			if got := read.Schema().Vars(); !reflect.DeepEqual(got, schema.Vars()) {
				t.Errorf("got %v from\n%s", got, text)
			}
		}
	})
}

func TestChoosingColumns(t *testing.T) {
	s := ReadSchema([]string{"a[1]", "a[2]", "a[3]", "mu", "b[x]", `b["y,z"]`, "tau", "lp__"})
	for most, want := range map[int][]int{1: {3}, 3: {3, 6}, 6: {3, 4, 5, 6}, 9: {0, 1, 2, 3, 4, 5, 6}} {
		if got := s.TopLevel(most); !slices.Equal(got, want) {
			t.Errorf("the top %d are %v, want %v", most, got, want)
		}
	}
	got, err := s.Select("tau", "b[y,z]", "b", "lp__")
	if err != nil || !slices.Equal(got, []int{6, 5, 4, 7}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := s.Select("taux"); err == nil || !strings.Contains(err.Error(), `did you mean "tau"`) {
		t.Errorf("got %v", err)
	}
}

func TestAnOlderRunMergesWithOneThatQuotesItsLabels(t *testing.T) {
	older := &Draws{Names: []string{"a[0,5]", "a[1,5]"}, Chains: [][]float64{{1, 2}}}
	newer := &Draws{Names: []string{`a["0,5"]`, `a["1,5"]`}, Chains: [][]float64{{3, 4}}}
	for _, parts := range [][]*Draws{{older, newer}, {newer, older}} {
		merged, err := Merge(parts...)
		if err != nil || !slices.Equal(merged.Names, newer.Names) || len(merged.Column("a[1,5]")) != 2 {
			t.Errorf("got %v, %v", merged, err)
		}
	}
}
