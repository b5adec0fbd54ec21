package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/posterior"
)

func TestParquetTypes(t *testing.T) {
	for _, c := range []struct{ file, wants, shows string }{
		{"types", "double|byte|truth", "[0.1 NaN 1e+300] [-1 2 NaN] [1 0 NaN]"},
		{"types", "single|@single", `[0.10000000149011612 2.5 NaN] ["0.1" "2.5" ""]`},
		{"types", "@unsigned|@huge", `["4000000000" "1" "2"] ["18446744073709551615" "1" "2"]`},
		{"types", "@id", `["9007199254740993" "9007199254740992" "-5"]`},
		{"types", "@text|@LEVEL", `["NA" "a" ""] ["low" "high" ""]`},
		{"types", "decimal|@decimal", `[1.234 -0.005 NaN] ["1.234" "-0.005" ""]`},
		{"types", "@day|@moment", `["2024-01-31" "1960-01-01" ""] ["2024-01-31" "1960-01-01T03:04:05.6" ""]`},
		{"types", "@zoned", `["2024-01-31T00:00:00Z" "2024-01-31T00:00:00Z" "2024-01-31T00:00:00Z"]`},
		{"types", "@clock", `["01:02:03" "00:00:00.0005" ""]`},
		{"types", "uuid", `error: "00000000-0000-0000-0000-0000000000ff" is not a number`},
		{"types", "nothing|@nan", `[NaN NaN NaN] ["" "1" "2"]`},
		{"types", "text", `error: f, "text"[2]: "a" is not a number`},
		{"types", "list", `error: column "list": it holds lists`},
		{"types", "half", `error: column "half": its type`},
		{"other", "@moment|decimal|@level",
			`["2024-01-31" "1960-01-01T03:04:05.6" ""] [1.234 -0.005 NaN] ["low" "high" ""]`},
		{"range_index", "week|x", "[5 7 9] [1 2 3]"},
		{"range_index", "wait", "error: durations"},
		{"stored_index", "y", `not among ["x"]`},
	} {
		expect(t, c.file+" "+c.wants, read(fixture(t, c.file+".parquet"), c.wants), c.shows)
	}
}

func TestUnwantedColumnsAreNotDecoded(t *testing.T) {
	content := fixture(t, "types.parquet")
	opened, err := Open(asFile(content))
	if err != nil {
		t.Fatal(err)
	}
	first := opened.Parquet.file.Metadata().RowGroups[0].Columns[0].MetaData
	clear(content[first.DictionaryPageOffset:][:first.TotalCompressedSize])
	expect(t, "whole column", read(content, "byte"), "[-1 2 NaN]")
	expect(t, "erased column", read(content, "double"), "error: damaged")
}

func written(t *testing.T, name string, kinds ColumnKinds, content func(io.Writer) error) Content {
	t.Helper()
	var file bytes.Buffer
	if err := Write(&file, name, kinds, content); err != nil {
		t.Fatal(err)
	}
	opened, err := Open(asFile(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func TestDrawsReadBackExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(length int, names ...string) *posterior.Draws {
		d := &posterior.Draws{Names: names, Chains: make([][]float64, 2)}
		for c := range d.Chains {
			d.Chains[c] = []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 5e-324}
			for len(d.Chains[c]) < length*len(names) {
				d.Chains[c] = append(d.Chains[c], math.Float64frombits(rng.Uint64()&^(1<<62)))
			}
		}
		return d
	}
	groups := []posterior.Group{
		{Label: "007", Draws: random(20_000, "z", `a[x, "y"]`, "lp__")},
		{Label: "=1+1", Draws: random(33, "z", "name", "lp__")},
		{Label: "NA", Draws: random(32, "z", "lp__")},
	}
	write := func(w io.Writer) error { return posterior.WriteGroups(w, groups) }
	for _, name := range []string{"d.parquet", "D.CSV.GZ", "d.parquet.gz"} {
		var got []posterior.Group
		var err error
		if content := written(t, name, nil, write); IsParquet(name) {
			got, err = posterior.ReadRows(name, NewRows(content.Parquet))
		} else {
			got, err = posterior.ReadGroups(name, content.Text)
		}
		same := slices.EqualFunc(got, groups, func(a, b posterior.Group) bool {
			return a.Label == b.Label && fmt.Sprint(*a.Draws) == fmt.Sprint(*b.Draws)
		})
		if err != nil || !same {
			t.Errorf("%s did not read back (%v)", name, err)
		}
	}
}

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

func TestColumnsKeepTheirOrderAndKinds(t *testing.T) {
	const text = ".chain,z,name,label,ok\n1,0.5,NA,'=a,true\n2,NA,007,NA,false\n"
	file := written(t, "t.parquet", ColumnKinds{"name": Text, "label": TextOrNA, "ok": Boolean}, writing(text)).Parquet
	var types []string
	for _, c := range file.columns {
		types = append(types, c.stored.Type().Kind().String())
	}
	back, err := io.ReadAll(AsCSV(file))
	if got := fmt.Sprint(types, err); got != "[INT64 DOUBLE BYTE_ARRAY BYTE_ARRAY BOOLEAN] <nil>" {
		t.Errorf("got %s", got)
	}
	if want := ".chain,z,name,label,ok\n1,0.5,NA,'=a,true\n2,,007,,false\n"; string(back) != want {
		t.Errorf("got %q", back)
	}
}

func TestAFailureOnEitherSideEndsTheWriting(t *testing.T) {
	failing := func(io.Writer) error { return io.ErrNoProgress }
	if err := Write(io.Discard, "t.parquet", nil, failing); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("got %v", err)
	}
	wide := strings.Repeat(strings.Repeat("1,", maxParquetColumns)+"1\n", 3)
	if err := Write(io.Discard, "t.parquet", nil, writing(wide)); !errors.Is(err, ErrTooWide) {
		t.Errorf("got %v", err)
	}
}
