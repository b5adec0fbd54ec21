package posterior

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

const standardColumns = "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,"

func stanText(t *testing.T, d *Draws, run StanRun) string {
	t.Helper()
	var text strings.Builder
	if err := d.WriteStan(&text, 0, run); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// stanTable returns the header and the rows of a Stan file.
func stanTable(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

func TestStanFilesHavePositionsAndKeepLabels(t *testing.T) {
	for _, c := range []struct {
		draws       *Draws
		header, row string
	}{
		{numbered("m[1,1]", "m[1,2]", "m[2,1]", "m[2,2]", "s", "lp__"), "m.1.1,m.2.1,m.1.2,m.2.2,s", "1,3,2,4,5"},
		{numbered("a[x,2019]", "a[x,2020]", "a[y,2019]", "a[y,2020]"), "a.1.1,a.2.1,a.1.2,a.2.2", "1,3,2,4"},
		{numbered(`a[x,"y"]`, "a[#=\n]", "a[[1.5]]", "a[fixed_param (Default)]"), "a.1,a.2,a.3,a.4", "1,2,3,4"},
		{numbered("a[Ely, MN]", "a[Ada, MN]"), "a.1,a.2", "1,2"},
		{numbered("news[fake]", "news[real]", "worth__"), "worth__,news.1,news.2", "3,1,2"},
		{numbered("t.1", "t.2[1]", "u[1].2[3]", "z[1,real]", "z[1,imag]"),
			"t:1,t:2.1,u.1:2.3,z.1.real,z.1.imag", "1,2,3,4,5"},
	} {
		text := stanText(t, c.draws, StanRun{Model: "m"})
		if lines := stanTable(text); lines[0] != standardColumns+c.header || !strings.HasSuffix(lines[1], ","+c.row) {
			t.Errorf("want %s and %s, got\n%s", c.header, c.row, text)
		}
		if got, err := ReadCSV("f", strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, c.draws) {
			t.Errorf("%v came back as %v (%v)", c.draws, got, err)
		}
	}
}

func TestAddedStanColumnsSayOnlyWhatIsKnown(t *testing.T) {
	chain := &Draws{Names: []string{"x", "lp__", "n_leapfrog__", "divergent__"}, Chains: [][]float64{{
		9, -1, 1, 0,
		9, -1, 7, 0,
		9, -1, 11, 1, // the fourth doubling was given up
	}}}
	for _, c := range []struct {
		method string
		draws  *Draws
		want   string
	}{
		{"nuts", chain, "-1,NaN,NaN,1,1,0,NaN,9 -1,NaN,NaN,3,7,0,NaN,9 -1,NaN,NaN,3,11,1,NaN,9"},
		{"hmc", chain, "-1,NaN,NaN,0,1,0,NaN,9 -1,NaN,NaN,0,7,0,NaN,9 -1,NaN,NaN,0,11,1,NaN,9"},
		{"", chain, "-1,NaN,NaN,NaN,1,0,NaN,9 -1,NaN,NaN,NaN,7,0,NaN,9 -1,NaN,NaN,NaN,11,1,NaN,9"},
		{"forward", numbered("x"), "NaN,NaN,NaN,0,0,0,NaN,1 NaN,NaN,NaN,0,0,0,NaN,2"},
	} {
		if got := strings.Join(stanTable(stanText(t, c.draws, StanRun{Method: c.method}))[1:], " "); got != c.want {
			t.Errorf("%q: got %s, want %s", c.method, got, c.want)
		}
	}
}

const stanStart = "# stan_version_major = 2\n"

func TestCmdStanFilesAreRead(t *testing.T) {
	const text = stanStart + "# method = sample (Default)\n#   num_samples = 4\n#   thin = 3\n" +
		"lp__,L.2.1,t:1,t:2.1,u.1:2:2.3,z.real,w.1.imag,c:1.real\n# Step size = 1\n" +
		"1,2,3,4,5,6,7,-nan\n1,2,3,4,5,6,inf,-inf\n# Elapsed\n"
	got, err := ReadCSV("f", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"lp__", "L[2,1]", "t.1", "t.2[1]", "u[1].2.2[3]", "z[real]", "w[1,imag]", "c.1[real]"}
	if !slices.Equal(got.Names, want) || !math.IsNaN(got.Row(0, 0)[7]) || !math.IsInf(got.Row(0, 1)[7], -1) {
		t.Errorf("got %v", got)
	}
}

func TestWhatIsNoChainIsRefused(t *testing.T) {
	const table = "lp__,a\n1,2\n3,4\n# Elapsed\n"
	for text, want := range map[string]string{
		"# method = laplace\n" + table:                           "normal approximation",
		"# method = pathfinder\n" + table:                        "variational approximation",
		"# method = variational\n" + table:                       "variational approximation",
		"# method = optimize\n" + table:                          "point estimate",
		"# method = generate_quantities\n" + table:               "without the sampler's record",
		"# method = log_prob\n" + table:                          "log density",
		"# method = diagnose\n":                                  "gradient",
		"# method = anneal\n" + table:                            "no Markov chain",
		"# method = sample\n# algorithm = fixed_param\n" + table: "fixed_param",
		"lp__,log_p__,log_g__,a\n0,1,2,3\n# End\n":               "approximations",
		"lp__,a,p_a,g_a\n0,1,2,3\n# End\n":                       "diagnostic file",
		"# save_warmup = true\n" + table:                         "warm-up",
		"# mcl_columns = []\n" + table:                           "columns are not those",
		`# mcl_columns = [["lp__","lp__"]]` + "\n" + table:       "columns are not those",
		"lp__,a\n1,2\n":                                          "cut short",
		table + "5,x\n":                                          "f:6:3:",
	} {
		_, err := ReadCSV("f", strings.NewReader(stanStart+text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want %q, got %v", text, want, err)
		}
	}
	if _, err := ReadCSV("f", strings.NewReader(".chain,lp_approx__,a\n1,2,3\n")); err == nil {
		t.Error("an approximation passed as a plain table")
	}
}

func TestAStanFileThatIsCutAnywhereInItsDrawsIsRefused(t *testing.T) {
	thinned := stanStart + "# num_samples = 7\n# thin = 3\nlp__,a\n" +
		"# Step size = 1\n1,2.25\n3,4.25\n5,6.25\n# \n# Elapsed\n"
	own := stanText(t, &Draws{Names: []string{"a"}, Chains: [][]float64{{2.25, 6.25}}}, StanRun{})
	for _, text := range []string{thinned, own} {
		end := strings.Index(text, "6.25\n") + len("6.25\n")
		for length := range len(text) + 1 {
			_, err := ReadCSV("f", iotest.OneByteReader(strings.NewReader(text[:length])))
			_, errAtOnce := ReadCSV("f", strings.NewReader(text[:length]))
			if whole := length >= end; (err == nil) != whole || (errAtOnce == nil) != whole {
				t.Errorf("%q: got %v and %v", text[:length], err, errAtOnce)
			}
		}
	}
}
