package posterior

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func sameDraws(a, b *Draws) bool {
	same := func(x, y float64) bool {
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	}
	return slices.Equal(a.Names, b.Names) &&
		slices.EqualFunc(a.Chains, b.Chains, func(x, y []float64) bool { return slices.EqualFunc(x, y, same) })
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error %v, want %q", err, want)
	}
}

func TestAccessors(t *testing.T) {
	d := &Draws{Names: []string{"a", "divergent__"}, Chains: [][]float64{{1, 0, 2, 1}, {3, 1, 4, 1}}}
	if d.Len() != 2 || d.Divergences() != 3 || d.Column("b") != nil ||
		!slices.Equal(d.Column("a"), []float64{1, 2, 3, 4}) || !slices.Equal(d.Row(1, 0), []float64{3, 1}) {
		t.Error(d.Len(), d.Divergences(), d.Column("b"), d.Column("a"), d.Row(1, 0))
	}
}

func TestNumbersMatchStrconv(t *testing.T) {
	check := func(x float64) {
		format := byte('g')
		if size := math.Abs(x); 1e-4 <= size && size < 1e15 {
			format = 'f'
		}
		if got, want := string(appendNumber(nil, x)), strconv.FormatFloat(x, format, -1, 64); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100000 {
		check(math.Ldexp(random.NormFloat64(), random.IntN(72)-18))
		check(math.Ldexp(float64(random.Uint64()>>random.IntN(64)), -random.IntN(70))) // exact ties
		short := float64(random.Uint64()>>random.IntN(64)) / math.Pow10(random.IntN(22))
		check(short)
		check(math.Nextafter(short, 0))
		check(-math.Nextafter(short, math.Inf(1)))
	}
}

func TestWriteCSV(t *testing.T) {
	d := &Draws{Names: []string{"L[2,1]", "lp__"},
		Chains: [][]float64{{0.1, -3, math.Inf(1), 1e-7}, {math.NaN(), math.Inf(-1), 0, 2.5}}}
	want := ".chain,.iteration,.draw,\"L[2,1]\",lp__\n1,1,1,0.1,-3\n1,2,2,Inf,1e-07\n2,1,3,NaN,-Inf\n2,2,4,0,2.5\n"
	var file strings.Builder
	if err := d.WriteCSV(&file, 2); err != nil || file.String() != want {
		t.Errorf("got\n%s(error %v)", &file, err)
	}
}

func TestRoundTrip(t *testing.T) {
	label := rapid.StringOf(rapid.SampledFrom([]rune("a,\"\n é#<;")))
	rapid.Check(t, func(t *rapid.T) {
		d := &Draws{}
		for _, name := range rapid.SliceOfNDistinct(label, 1, 4, rapid.ID).Draw(t, "labels") {
			d.Names = append(d.Names, "a["+name+"]")
		}
		size := len(d.Names) * rapid.IntRange(1, 5).Draw(t, "length")
		chain := rapid.SliceOfN(rapid.OneOf(rapid.Float64(), rapid.Map(rapid.Uint64(), math.Float64frombits)), size,
			size)
		d.Chains = rapid.SliceOfN(chain, 1, 3).Draw(t, "chains")
		var file bytes.Buffer
		if err := d.WriteCSV(&file, 1); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadCSV("d.csv", &file); err != nil || !sameDraws(got, d) {
			t.Fatalf("read %v (error %v)", got, err)
		}
	})
}

// A fullDisk refuses all writes after the first few.
type fullDisk struct{ writesLeft int }

func (f *fullDisk) Write(p []byte) (int, error) {
	f.writesLeft--
	if f.writesLeft < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestWriteCSVInParallel(t *testing.T) {
	d := wideDraws(3, 1001, 20, 0)
	for _, threads := range []int{0, 2, 5, 100} {
		var file bytes.Buffer
		if err := d.WriteCSV(&file, threads); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadCSV("d.csv", &file); err != nil || !sameDraws(got, d) {
			t.Errorf("%d threads: the draws changed (error %v)", threads, err)
		}
		for writes := range 18 { // the header and 17 chunks
			disk := fullDisk{writes}
			if err := d.WriteCSV(&disk, threads); !errors.Is(err, io.ErrShortWrite) || disk.writesLeft != -1 {
				t.Errorf("%d threads, full after %d writes: error %v, %d refused", threads, writes, err,
					-disk.writesLeft)
			}
		}
	}
}

func TestReadCSVAfterOtherPrograms(t *testing.T) {
	want := &Draws{Names: []string{"a[1]", "lp__"}, Chains: [][]float64{{1e5, math.NaN()}, {math.Inf(1), -2}}}
	for program, file := range map[string]string{
		"R": `"",".chain",".iteration",".draw","a[1]","lp__"` +
			"\n\"1\",1,1,1,1e+05,NA\n\"2\",2,1,2,Inf,-2\n",
		"R posterior":  "a[1],lp__,.chain,.iteration,.draw\n1e5,NA,1,1,1\nInf,-2,2,1,2\n",
		"pandas twice": ",Unnamed: 0,.chain,.iteration,.draw,a[1],lp__\n0,0,1.0,1,1,100000.0,\n1,1,2.0,1,2,inf,-2.0\n",
		"spreadsheet":  "\ufeff\".chain\",.iteration,.draw,a[1],lp__\r\n1,1,1,1.00E+05,NaN\r\n2,1,2,Inf,-2\r\n,,,,",
	} {
		if got, err := ReadCSV("d.csv", strings.NewReader(file)); err != nil || !sameDraws(got, want) {
			t.Errorf("%s: read %v (error %v)", program, got, err)
		}
	}
}

func TestReadCSVErrors(t *testing.T) {
	const header = ".chain,.iteration,.draw,a,b\n"
	for _, c := range []struct{ file, want string }{
		{"", "d.csv: the file holds no draws"},
		{header, "d.csv: the file holds no draws"},
		{"x,y\n1,2\n", "d.csv:1:1: not a table of draws"},
		{`{"y": [1, 2]}`, "d.csv:1:2: not a table of draws"},
		{".chain,.draw\n1,1\n", "d.csv:1:1: the table has no columns of draws"},
		{".chain,a,a\n", `d.csv:1:10: the column "a" occurs twice`},
		{header + "1,1,1,0.5", "d.csv:2:7: the row ends after 4 of 5 columns"},
		{header + "1,1,1,0,0,0", "d.csv:2:11: the row has 6 columns"},
		{header + "1,1,1,0,zero\n", `d.csv:2:9: column "b" holds "zero", which is not a number`},
		{header + "NA,1,1,0,0\n", `d.csv:2:1: column ".chain" holds "NA", which is not a whole number`},
		{header + "1,2,2,0,0\n1,1,1,0,0\n", "d.csv:3:3: iteration 1 of chain 1 comes after iteration 2"},
		{header + "1,1,1,0,0\n1,2,2,0,0\n2,1,3,0,0\n", "d.csv:4:1: chain 2 ends after 1 draws, but chain 1 has 2"},
	} {
		_, err := ReadCSV("d.csv", strings.NewReader(c.file))
		checkError(t, err, c.want)
	}
}

func TestMerge(t *testing.T) {
	run := func(names string, chains ...[]float64) *Draws {
		return &Draws{Names: strings.Fields(names), Chains: chains}
	}
	first := run("a b", []float64{1, 2}, []float64{3, math.NaN()})
	got, err := Merge(first, run("a b", []float64{2, 1}))
	if want := run("a b", first.Chains[0], first.Chains[1], []float64{2, 1}); err != nil || !sameDraws(got, want) {
		t.Errorf("merged %v (error %v)", got, err)
	}
	for want, second := range map[string]*Draws{
		`run 2: the columns differ: it has "c" where run 1 has "b"`: run("a c", []float64{5, 6}),
		"run 2: the columns differ: it has 1 and run 1 has 2":       run("a", []float64{5}),
		"run 2: the chains differ in length":                        run("a b", []float64{5, 6, 7, 8}),
		"chain 1 of run 2 is a duplicate of chain 2 of run 1":       run("a b", []float64{3, math.NaN()}),
	} {
		_, err := Merge(first, second)
		checkError(t, err, want)
	}
	_, err = Merge()
	checkError(t, err, "no draws")
}

func BenchmarkWriteCSV(b *testing.B) {
	benchmarkLoads(b, func(d *Draws) error { return d.WriteCSV(io.Discard, 1) })
}

func BenchmarkNumber(b *testing.B) {
	numbers, text := ar1(1, 1, 1<<16, 0)[0], make([]byte, 0, numberRoom)
	for name, format := range map[string]func([]byte, float64) []byte{
		"appendNumber": appendNumber,
		"strconv":      func(text []byte, x float64) []byte { return strconv.AppendFloat(text, x, 'g', -1, 64) },
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				format(text, numbers[i&(1<<16-1)])
			}
		})
	}
}

func TestALineHasALimit(t *testing.T) {
	r := &lineWatcher{Reader: strings.NewReader(strings.Repeat("1", 9000)), length: longestLine}
	if _, err := ReadCSV("f.csv", r); err == nil || !strings.Contains(err.Error(), "longer than the limit") {
		t.Errorf("got the error %v", err)
	}
}

func TestGroupLabelsStayTextInASpreadsheet(t *testing.T) {
	var text strings.Builder
	if err := WriteGroups(&text, []Group{{"=1+1",
		&Draws{Names: []string{"x"}, Chains: [][]float64{{1}}}}}); err != nil {
		t.Fatal(err)
	}
	groups, err := ReadGroups("f.csv", strings.NewReader(text.String()))
	if err != nil || groups[0].Label != "=1+1" || strings.Contains(text.String(), "\n=") {
		t.Errorf("%s reads back as %v, %v", text.String(), groups, err)
	}
}

func TestATableShowsNoNegativeZero(t *testing.T) {
	zero := math.Copysign(0, -1)
	if text := (Summary{{Name: "x", Mean: zero, Q50: zero}}).String(); strings.Contains(text, "-0") {
		t.Error(text)
	}
}

func TestResampledChainsMayBeEqualWithinARun(t *testing.T) {
	d := &Draws{Names: []string{"x", WorthColumn}, Chains: [][]float64{{1, 0.5}, {1, 0.5}}}
	if _, err := Merge(d); err != nil {
		t.Error(err)
	}
	if _, err := Merge(d, d); err == nil {
		t.Error("a run is merged with itself")
	}
}
