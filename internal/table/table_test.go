package table

import "testing"

func TestGuardedLabelsReadBack(t *testing.T) {
	for label, want := range map[string]string{
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "-x": "'-x", "+": "'+", "\t=A1": "'\t=A1", "-inf": "'-inf",
		"'=1": "''=1",
		"":    "", "-1": "-1", "+2.5e3": "+2.5e3", "a=b": "a=b", "'s-Hertogenbosch": "'s-Hertogenbosch", "'-1": "'-1",
	} {
		if cell := Guard(label); cell != want || Unguard(cell) != label {
			t.Errorf("%q becomes %q and then %q, want %q between", label, cell, Unguard(cell), want)
		}
	}
}

func TestAlignCountsColumnsOfTheTerminal(t *testing.T) {
	got := Align([][]string{{"name", "x"}, {"東京", "10"}, {"e\u0301", "1"}, {"across the columns"}})
	if want := "name   x\n東京  10\ne\u0301      1\nacross the columns"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
