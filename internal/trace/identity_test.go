package trace_test

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

const identified = `fn twice(v) = 2 * v
data { y: real[N]; g: index(J)[N]; at: real; scale: positive = 1; centred = y - mean(y); keep y < 100 }
prior { a: real[J] ~ normal(0, 10) }
likelihood { centred ~ normal(twice(a[g]), scale) }
predict { far = a * at }`

func identifiedData() mcl.Data {
	return mcl.Data{"y": []float64{1, 2, 4}, "g": []string{"p", "q", "p"}, "at": 3}
}

func identityOf(t *testing.T, source string, o mcl.SampleOptions, from ...mcl.Source) posterior.Identity {
	t.Helper()
	o.Draws, o.Chains = 4, 1
	post, err := Must(Must(mcl.Compile("m", source)).Bind(t.Context(), from...)).Sample(t.Context(), o)
	if post == nil {
		t.Fatal(err)
	}
	return post.Origin(0).Identity
}

// changed names the fingerprints that differ.
func changed(a, b posterior.Identity) string {
	var names []string
	if a.Model != b.Model {
		names = append(names, "model")
	}
	if a.Data != b.Data {
		names = append(names, "data")
	}
	if a.Output != b.Output {
		names = append(names, "output")
	}
	return strings.Join(names, " ")
}

func TestIdentityFollowsTheModel(t *testing.T) {
	base := identityOf(t, identified, mcl.SampleOptions{}, identifiedData())
	for _, c := range []struct{ old, new, want string }{
		{"prior { ", "# why\nprior {\n  # and how\n  ", ""},
		{"; ", "\n", ""},
		{"normal(0, 10)", "normal( 0.0, 1e1 )", ""},
		{"data {", `data "elsewhere.csv" {`, ""},
		{"y: real[N]", `y: real[N] from "y"`, ""},
		{"fn twice", "fn unused(v) = v\nfn twice", ""},
		{"far = a * at }", "far = a * at }\ninfer { chains = 2 }", ""},
		{"normal(0, 10)", "normal(0, 11)", "model"},
		{"2 * v", "3 * v", "model"},
		{"mean(y)", "median(y)", "model"},
		{"positive = 1", "positive = 2", "model"},
		{"y < 100", "y < 99", "model"},
		{"a * at", "a + at", "output"},
	} {
		other := identityOf(t, strings.ReplaceAll(identified, c.old, c.new), mcl.SampleOptions{}, identifiedData())
		if got := changed(base, other); got != c.want {
			t.Errorf("%q for %q changes %q, want %q", c.new, c.old, got, c.want)
		}
	}
	heated := identityOf(t, identified, mcl.SampleOptions{Temperature: 2, Seed: 7}, identifiedData())
	if got := changed(base, heated); got != "output" {
		t.Errorf("a temperature changes %q", got)
	}
}

func TestIdentityFollowsTheData(t *testing.T) {
	base := identityOf(t, identified, mcl.SampleOptions{}, identifiedData())
	for _, c := range []struct {
		replaced mcl.Data
		want     string
	}{
		{mcl.Data{"N": 3, "unread": 1}, ""},
		{mcl.Data{"y": []float64{1, 2, 4.000000000000001}}, "data"},
		{mcl.Data{"g": []string{"p", "r", "p"}}, "data"},
		{mcl.Data{"scale": 2}, "data"},
		{mcl.Data{"at": 4}, "output"},
	} {
		data := identifiedData()
		maps.Copy(data, c.replaced)
		if got := changed(base, identityOf(t, identified, mcl.SampleOptions{}, data)); got != c.want {
			t.Errorf("%v changes %q, want %q", c.replaced, got, c.want)
		}
	}
	table := mcl.File(fstest.MapFS{"t.csv": {Data: []byte("g;y\np;1,0\nq;2\np;4\n")}}, "t.csv")
	if got := changed(base, identityOf(t, identified, mcl.SampleOptions{}, table, mcl.Set{"at": "3"})); got != "" {
		t.Errorf("the same data from a table changes %q", got)
	}
}

func TestInterruptedGroupsAreAFragmentWhenRead(t *testing.T) {
	model := Must(mcl.Compile("m", "data { y: real[N] }\nprior { mu: real }\nlikelihood { y ~ normal(mu, 1) }"))
	data := mcl.Data{"y": []float64{1, 2, 3}, "g": []string{"a", "b", "c"}}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	by := mcl.By{Column: "g", Starting: func(_ string, done, _ int) {
		if done == 2 {
			cancel()
		}
	}}
	groups, err := model.FitBy(ctx, by, mcl.FitOptions{Threads: 1}, data)
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := mcl.WriteFits(&file, groups[:2]); err != nil {
		t.Fatal(err)
	}
	read, err := mcl.MergeFits(Must(mcl.ReadFits("fits.csv", &file)))
	warnings := mcl.JudgeGroups(read).Warnings().Messages()
	if !errors.Is(err, mcl.ErrUntrusted) || !strings.Contains(err.Error(), "fits.csv is a fragment") ||
		!strings.Contains(strings.Join(warnings, ""), "2 of the job's 3") {
		t.Errorf("the error is %v, and the warnings are %q", err, warnings)
	}
}
