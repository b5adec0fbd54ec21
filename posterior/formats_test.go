package posterior

import (
	"reflect"
	"strings"
	"testing"
)

// numbered returns one chain of two draws, whose cells count from 1.
func numbered(names ...string) *Draws {
	rows := make([]float64, 2*len(names))
	for i := range rows {
		rows[i] = float64(i + 1)
	}
	return &Draws{Names: names, Chains: [][]float64{rows}}
}

func TestGroupsWithDifferentColumnsShareATable(t *testing.T) {
	groups := []Group{{`x, "y"`, numbered("a[1]", "lp__")}, {"#2", numbered("a[1]", "a[2]", "lp__")}}
	var text strings.Builder
	if err := WriteGroups(&text, groups); err != nil ||
		!strings.HasPrefix(text.String(),
			".group,.chain,.iteration,.draw,a[1],a[2],lp__\n\"x, \"\"y\"\"\",1,1,1,1,,2\n") {
		t.Errorf("got %v and\n%s", err, &text)
	}
	if got, err := ReadGroups("f", strings.NewReader(text.String())); err != nil || !reflect.DeepEqual(got, groups) {
		t.Errorf("got %v (%v)", got, err)
	}
	if _, err := ReadCSV("f", strings.NewReader(text.String())); err == nil {
		t.Error("two groups passed for one set of draws")
	}
}
