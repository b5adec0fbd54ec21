package cli

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// With these priors and one row y for a label, its a has the posterior normal(y / 2, sqrt(1 / 2)).
const awkwardModel = `data "d.csv" { g: index(J)[N]; y: real[N] }
prior { a: real[J] ~ normal(0, 1); b ~ normal(3, 1) }
likelihood { y ~ normal(a[g], 1) }
`

// A desk is a folder with that model and its data. Row i has the ith label, as g and as site, and y = i.
type desk struct {
	*testing.T
	dir   string
	stdin string
}

func newDesk(t *testing.T, labels ...string) desk {
	t.Parallel()
	d, rows := desk{T: t, dir: t.TempDir()}, [][]string{{"g", "site", "y"}}
	for i, label := range labels {
		rows = append(rows, []string{label, label, fmt.Sprint(i)})
	}
	var table bytes.Buffer
	d.check(csv.NewWriter(&table).WriteAll(rows))
	if labels == nil { // a table with no rows is refused, and empty arrays are not
		table.Reset()
		table.WriteString(`{"g": [], "site": [], "y": []}`)
	}
	d.check(os.WriteFile(filepath.Join(d.dir, "d.csv"), table.Bytes(), 0o600))
	d.check(os.WriteFile(filepath.Join(d.dir, "m.mcl"), []byte(awkwardModel), 0o600))
	return d
}

func (d desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

// run returns the output of a command that must end with one of the statuses, such as "03".
func (d desk) run(statuses, line string, more ...string) string {
	d.Helper()
	var stderr strings.Builder
	command := exec.Command("mcl", append(strings.Fields(line), more...)...)
	command.Dir, command.Stdin, command.Stderr = d.dir, strings.NewReader(d.stdin), &stderr
	command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	stdout, err := command.Output()
	if !strings.Contains(statuses, fmt.Sprint(exitStatus(err))) {
		d.Fatalf("mcl %s: %v\n%s", line, err, &stderr)
	}
	return string(stdout)
}

func (d desk) read(name string) string {
	text, err := os.ReadFile(filepath.Join(d.dir, name))
	d.check(err)
	return string(text)
}

type result struct {
	Name          string
	Chains, Draws int
	Groups        []result
	Variables     []struct {
		Name           string
		Mean, Estimate float64
	}
}

func (d desk) json(statuses, line string) (r result) {
	d.Helper()
	d.check(json.Unmarshal([]byte(d.run(statuses, line+" --json")), &r))
	return r
}

// unquoted drops the quotes that one of the awkward labels needs in a name.
func unquoted(text string) string { return strings.ReplaceAll(text, `["a,b"]`, "[a,b]") }

// wantPosterior checks that a result has the right mean or mode for b, and for the label of each row.
func (d desk) wantPosterior(r result, rows map[string]int) {
	d.Helper()
	want := map[string]float64{"b": 3}
	for label, y := range rows {
		want["a["+label+"]"] = float64(y) / 2
	}
	for _, v := range r.Variables {
		mean, ok := want[unquoted(v.Name)]
		if !ok || math.Abs(v.Mean+v.Estimate-mean) > 0.15 || len(r.Variables) != len(want) {
			d.Errorf("got %v, want %v", r.Variables, want)
		}
	}
	if len(r.Variables) == 0 {
		d.Error("there are no variables")
	}
}

func awkwardLabels() (labels []string, rows map[string]int) {
	labels, rows = []string{"=1+1", "@SUM(A1)", "-x", "a,b", `say "hi"`, "<b>&amp;</b>", "x]", "two\nlines"},
		map[string]int{}
	for i, label := range labels {
		rows[label] = i
	}
	return labels, rows
}

func TestAwkwardLabelsSurviveEveryTable(t *testing.T) {
	labels, rows := awkwardLabels()
	d := newDesk(t, labels...)
	for _, line := range []string{
		"sample m.mcl --seed 1 -o draws.csv", "summary draws.csv", "run m.mcl --seed 1", "fit m.mcl --map -o fit.csv",
	} {
		d.wantPosterior(d.json("0", line), rows)
	}
	d.run("0", "sample m.mcl --seed 1 --chains 2 --format stan -o stan.csv")
	d.wantPosterior(d.json("0", "summary stan_1.csv stan_2.csv"), rows)
	for _, line := range []string{
		"sample m.mcl --seed 1 --by site -o by.csv", "summary by.csv", "fit m.mcl --map --by site -o fits.csv",
		"summary fits.csv",
	} {
		groups := d.json("0", line).Groups
		for _, g := range groups {
			d.wantPosterior(g, map[string]int{g.Name: rows[g.Name]})
		}
		if len(groups) != len(labels) {
			t.Errorf("%s has %d groups", line, len(groups))
		}
	}
	d.run("0", "simulate m.mcl --seed 1 -o fake.csv")
	d.run("0", "predict m.mcl --draws-from draws.csv --new fake.csv -o predicted.csv")
	d.run("0", "scan m.mcl --map --over a[=1+1]=-1:1:3 --over a[a,b]=1:2:3 -o scan.csv")
	d.run("0", "surf m.mcl --map --drop 1 --seed 1 -o surf.csv")
	d.run("0", "sample m.mcl --data fake.csv --seed 1 -o refit.csv")
	d.run("0", "sample m.mcl --seed 1 -o some.csv --save a[a,b] a[=1+1],b")
	d.wantPosterior(d.json("0", "summary some.csv"), map[string]int{"a,b": 3, "=1+1": 0})

	formula := regexp.MustCompile(`^\s*([=+@]|-\D)`)
	for _, name := range []string{
		"draws.csv", "fit.csv", "by.csv", "fits.csv", "scan.csv", "surf.csv", "refit.csv", "fake.csv",
	} {
		table, err := csv.NewReader(strings.NewReader(d.read(name))).ReadAll()
		d.check(err)
		cells := slices.Concat(table...)
		if i := slices.IndexFunc(cells, formula.MatchString); i >= 0 {
			t.Errorf("a spreadsheet would run %q in %s", cells[i], name)
		}
		for _, label := range labels {
			namesIt := func(cell string) bool { return unquoted(cell) == "a["+label+"]" }
			if name != "fake.csv" && !slices.ContainsFunc(cells, namesIt) {
				t.Errorf("%s lacks %q", name, label)
			}
		}
	}
}

func TestAwkwardLabelsStayTextWhereTheyAreShown(t *testing.T) {
	labels, _ := awkwardLabels()
	d := newDesk(t, labels...)
	shown := map[string]string{"summary": d.run("0", "sample m.mcl --seed 1 -o draws.csv --report page.html")}
	for _, kind := range []string{"trace", "hist", "density", "rank", "autocorr", "pairs", "intervals"} {
		d.run("0", "plot "+kind+" draws.csv a b --width 20 --height 20 -o plot.svg")
		var svg struct {
			Texts []string `xml:"g>text"`
		}
		d.check(xml.Unmarshal([]byte(d.read("plot.svg")), &svg))
		shown[kind] = strings.Join(svg.Texts, " ")
	}
	d.run("0", "plot intervals draws.csv -o plot.pdf")
	if text, err := exec.Command("pdftotext", filepath.Join(d.dir, "plot.pdf"), "-").Output(); err == nil {
		shown["PDF"] = string(text)
	}
	page, err := html.Parse(strings.NewReader(d.read("page.html")))
	d.check(err)
	for node := range page.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data == "td" {
			shown["report"] += node.Data
		} else if node.Type == html.ElementNode && node.Data == "b" {
			t.Error("a label has become markup")
		}
	}
	d.stdin = "sample\na > 1"
	_, probabilities, _ := strings.Cut(d.run("0", "repl m.mcl --seed 1"), "P(")
	shown["REPL"] = probabilities
	for place, text := range shown {
		for _, label := range labels {
			if !strings.Contains(unquoted(text), "["+strings.ReplaceAll(label, "\n", `\n`)+"]") {
				t.Errorf("%s lacks %q:\n%s", place, label, text)
			}
		}
	}
}

func TestFewRowsAndOddNumbersOfChains(t *testing.T) {
	for _, c := range []struct {
		labels []string
		chains int
	}{{nil, 1}, {nil, 17}, {[]string{"p"}, 1}, {[]string{"p"}, 3}, {[]string{"p", "q"}, 17}} {
		t.Run(fmt.Sprint(len(c.labels), " rows, ", c.chains, " chains"), func(t *testing.T) {
			d, rows := newDesk(t, c.labels...), map[string]int{}
			for i, label := range c.labels {
				rows[label] = i
			}
			sample := fmt.Sprint("sample m.mcl --seed 1 --chains ", c.chains)
			post := d.json("0", sample+" -o draws.csv --report page.html")
			if lines := strings.Count(d.read("draws.csv"), "\n"); post.Chains != c.chains ||
				lines != 1+c.chains*post.Draws {
				t.Errorf("%d chains of %d draws make %d lines", post.Chains, post.Draws, lines)
			}
			var shards []string
			for k := range c.chains {
				shards = append(shards, fmt.Sprint(k, ".csv"))
				d.run("03", fmt.Sprintf("%s --draws %d --shard %d/%d -o %s",
					sample, 3000/c.chains, k+1, c.chains, shards[k]))
			}
			for _, r := range []result{
				post, d.json("0", "summary draws.csv"), d.json("03", "summary "+strings.Join(shards, " ")),
				d.json("0", "fit m.mcl --map"),
			} {
				d.wantPosterior(r, rows)
			}
			for _, line := range []string{
				"check m.mcl", "fmt m.mcl", "simulate m.mcl", "scan m.mcl --map --over b=2:4:3",
				"surf m.mcl --map --drop 1", "report draws.csv -o page.html",
				"plot trace draws.csv -o p.svg", "plot rank draws.csv -o p.pdf", "plot density m.mcl --prior -o p.svg",
				"plot autocorr draws.csv -o p.svg",
			} {
				d.run("0", line)
			}
			statuses := "03"
			if c.labels == nil {
				statuses = "1" // these need a row
			}
			for _, line := range []string{
				sample + " --by site", "predict m.mcl --draws-from draws.csv",
				"plot check m.mcl --draws-from draws.csv -o p.svg",
				"compare m.mcl m.mcl --draws-from draws.csv --draws-from draws.csv",
			} {
				d.run(statuses, line)
			}
		})
	}
}
