package data

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestSplitGivesEachGroupItsRowsAndLabels(t *testing.T) {
	table := func(text string) Source {
		return File("t.csv", func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil })
	}
	wants := []Want{
		{Name: "y"}, {Name: "tree", Labels: true}, {Name: "X"}, {Name: "N"}, {Name: "scale"}, {Name: "rain"},
	}
	groups, err := Split(t.Context(), []Source{
		table("site,tree,y\nb,oak,1\na,elm,2\nb,fir,3\n"),
		Values("v", map[string]any{"site": []string{"a", "b"}, "X": [][]int{{1, 2}, {3, 4}}, "N": 2, "scale": 2}),
		Values("shared", map[string]any{"rain": []int{7, 8, 9}}),
	}, wants, []string{"N"}, "site")
	if err != nil || len(groups) != 2 || groups[1].Label != "b" {
		t.Fatalf("got %v (%v)", groups, err)
	}
	got := map[string]*Array{}
	for _, source := range groups[1].Sources {
		set, _ := source.Read(t.Context(), wants)
		for _, want := range wants {
			if a, _ := set.Get(want); a != nil {
				got[want.Name] = a
			}
		}
	}
	for name, want := range map[string][]float64{
		"y": {1, 3}, "tree": {1, 0}, "X": {3, 4}, "N": {1}, "scale": {2}, "rain": {7, 8, 9},
	} {
		if !slices.Equal(got[name].Numbers, want) {
			t.Errorf("%s is %v, want %v", name, got[name].Numbers, want)
		}
	}
	if labels, place := got["tree"].Labels, got["y"].Place(1); !slices.Equal(labels, []string{"fir", "oak"}) ||
		!strings.Contains(place, "line 4") {
		t.Errorf("the labels are %v, and the second row is at %s", labels, place)
	}
	if _, err := Split(t.Context(), []Source{table("site,y\na,1\n,2\n")}, wants, nil, "site"); err == nil ||
		!strings.Contains(err.Error(), "line 3") {
		t.Errorf("for a row without a label the error is %v", err)
	}
}
