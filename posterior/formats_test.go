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

// ownLabels returns groups that have no saved column in common, and differ in length and in their origins.
func ownLabels() []Group {
	whole := Origin{Identity: Identity{Model: 7, Data: 4e9}, Shard: Part{1, 1}, Groups: 3, File: "f"}
	cut := whole
	cut.Fragment = true
	two := &Draws{
		Names: []string{"a[Di]", "lp__"}, Chains: [][]float64{{1, 2, 3, 4}, {5, 6, 7, 8}}, Origins: []Origin{whole, cut},
	}
	one := &Draws{Names: []string{"t", "lp__"}, Chains: [][]float64{{1, 2}}}
	one.SetAngles(map[string]Circle{"t": day})
	return []Group{{"=1+1", numbered(`a["x,y"]`, "lp__")}, {"two", two}, {"one", one}}
}

func TestGroupsWithTheirOwnColumnsMakeALongTable(t *testing.T) {
	const start = `.group,.chain,.iteration,.draw,.variable,.value,finished__
'=1+1,1,1,1,"a[""x,y""]",1,1
'=1+1,1,1,1,lp__,2,1
'=1+1,1,2,2,"a[""x,y""]",3,1
`
	var text strings.Builder
	if err := WriteGroups(&text, ownLabels()); err != nil || !strings.HasPrefix(text.String(), start) {
		t.Fatalf("got %v and\n%s", err, &text)
	}
	got, err := ReadGroups("f", strings.NewReader(text.String()))
	if err != nil || len(got) != 3 {
		t.Fatalf("got %v (%v)", got, err)
	}
	for i, want := range ownLabels() {
		g := got[i]
		if g.Label != want.Label || !reflect.DeepEqual(g.Angles(), want.Angles()) ||
			!reflect.DeepEqual(g.Names, want.Names) || !reflect.DeepEqual(g.Chains, want.Chains) {
			t.Errorf("got %v, want %v", *g.Draws, *want.Draws)
		}
	}
	if want := ownLabels()[1].Origins; !reflect.DeepEqual(got[1].Origins, want) {
		t.Errorf("the origins are %v, not %v", got[1].Origins, want)
	}
}

func TestADamagedLongTableIsRefused(t *testing.T) {
	const header = ".group,.chain,.iteration,.variable,.value\n"
	const first = header + "g,1,1,a,1\ng,1,1,b,2\n"
	for text, want := range map[string]string{
		header:                           "f: the file holds no draws",
		first + "g,1,2,a,3\n":            `f:4:1: this draw lacks "b"`,
		first + "g,1,2,b,3\ng,1,2,a,4\n": `f:4:7: "b" is out of place`,
		first + "g,1,2,a,x\n":            `f:4:9: column ".value" holds "x"`,
		first + "g,1,2,a":                "the row ends after 4 of 5 columns",
		first + "g,1,1,a,3\n":            `"a" occurs twice`,
		first + "g,1,0,a,3\ng,1,0,b,4\n": "the rows must be in the order drawn",
	} {
		if _, err := ReadGroups("f", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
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
