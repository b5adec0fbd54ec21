package element

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestOnlyAmbiguousLabelsAreQuoted(t *testing.T) {
	for want, index := range map[string][]string{
		"a":                    nil,
		"a[2,1]":               {"2", "1"},
		"a[Ely, MN,2020]":      {"Ely, MN", "2020"},
		`a[say "hi"]`:          {`say "hi"`},
		"a[[1] x]]":            {"[1] x]"},
		`a["(0,5]",2]`:         {"(0,5]", "2"},
		`a["""Red"" Sox"]`:     {`"Red" Sox`},
		`a[ left," indented"]`: {" left", " indented"},
	} {
		if got := Name("a", index); got != want {
			t.Errorf("%q is spelt %s, want %s", index, got, want)
		}
	}
}

func TestEveryNameReadsBack(t *testing.T) {
	label := rapid.StringOfN(rapid.RuneFrom([]rune("a1,\"[]() \n")), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		variable := rapid.SampledFrom([]string{"a", "log(y[2:N])"}).Draw(t, "variable")
		index := rapid.SliceOfN(label, 0, 3).Draw(t, "index")
		name := Name(variable, index)
		if gotVariable, got := Split(name); gotVariable != variable || !slices.Equal(got, index) {
			t.Errorf("%q is read as %q and %q", name, gotVariable, got)
		}
	})
}
