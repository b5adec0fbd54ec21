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

func TestStanFilesHavePositionsAndKeepLabels(t *testing.T) {
	for want, d := range map[string]*Draws{
		"lp__,m.1.1,m.2.1,m.1.2,m.2.2,s\n6,1,3,2,4,5\n": numbered("m[1,1]", "m[1,2]", "m[2,1]", "m[2,2]", "s", "lp__"),
		"a.1.1,a.2.1,a.1.2,a.2.2\n1,3,2,4\n":            numbered("a[x,2019]", "a[x,2020]", "a[y,2019]", "a[y,2020]"),
		"a.1,a.2,a.3\n1,2,3\n":                          numbered(`a[x,"y"]`, "a[#=\n]", "a[[1.5]]"),
		"a.1,a.2\n1,2\n":                                numbered("a[Ely, MN]", "a[Ada, MN]"),
	} {
		var text strings.Builder
		if err := d.WriteStan(&text, 0, StanRun{Model: "m"}); err != nil || !strings.Contains(text.String(), "\n"+want) {
			t.Errorf("want %q, got %v and\n%s", want, err, &text)
		}
		if got, err := ReadCSV("f", strings.NewReader(text.String())); err != nil || !reflect.DeepEqual(got, d) {
			t.Errorf("%v came back as %v (%v)", d, got, err)
		}
	}
}

func TestCmdStanFilesAreRead(t *testing.T) {
	const start, table = "# stan_version_major = 2\n#   thin = 1 (Default)\n", "lp__,L.2.1\n# Step size = 1\n1,2\n3,4\n# Elapsed\n"
	if got, err := ReadCSV("f", strings.NewReader(start+table)); err != nil || !reflect.DeepEqual(got, numbered("lp__", "L[2,1]")) {
		t.Errorf("got %v (%v)", got, err)
	}
	for text, want := range map[string]string{
		"# save_warmup = true\n" + table: "warm-up",
		"# num_samples = 3\n" + table:    "cut short",
		"# mcl_columns = []\n" + table:   "columns are not those",
		table + "5,x\n":                  "f:8:3:",
	} {
		if _, err := ReadCSV("f", strings.NewReader(start+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestGroupsWithDifferentColumnsShareATable(t *testing.T) {
	groups := []Group{{`x, "y"`, numbered("a[1]", "lp__")}, {"#2", numbered("a[1]", "a[2]", "lp__")}}
	var text strings.Builder
	if err := WriteGroups(&text, groups); err != nil || !strings.HasPrefix(text.String(), ".group,.chain,.iteration,.draw,a[1],a[2],lp__\n\"x, \"\"y\"\"\",1,1,1,1,,2\n") {
		t.Errorf("got %v and\n%s", err, &text)
	}
	if got, err := ReadGroups("f", strings.NewReader(text.String())); err != nil || !reflect.DeepEqual(got, groups) {
		t.Errorf("got %v (%v)", got, err)
	}
	if _, err := ReadCSV("f", strings.NewReader(text.String())); err == nil {
		t.Error("two groups passed for one set of draws")
	}
}
