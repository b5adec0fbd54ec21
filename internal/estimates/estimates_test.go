package estimates

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/posterior"
)

func TestATableReadsBack(t *testing.T) {
	origin := posterior.Origin{
		Identity: posterior.Identity{Model: 1, Data: 2, Output: 3},
		Shard:    posterior.Part{K: 1, N: 2}, Groups: 4, GroupData: 5, File: "f",
	}
	want := []Group{
		{"=north", true, 0.95, origin, []Row{{`a["1,5"]`, 0.1, 1e-300, math.Inf(-1), math.Inf(1)}, {"b", 1, 2, 3, 4}}},
		{"south", false, 0.95, origin, []Row{{"b", 5, 6, 7, 8}}},
	}
	var text strings.Builder
	if err := Write(&text, want); err != nil {
		t.Fatal(err)
	}
	got, err := Read("f", strings.NewReader(text.String()))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v (%v) from\n%s", got, err, &text)
	}
}

func TestBadTablesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n":                             "f: not a table of estimates",
		Header + "\nx,b,1,2,three,4,true\n": `f: cannot read "three" in row 1`,
		Header + "\nx,b,1,2,3,4,maybe\n":    `f: cannot read "maybe" in row 1`,
	} {
		if _, err := Read("f", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
