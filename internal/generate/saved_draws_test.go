package generate_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

const savedModel = `
data { g: index(J)[N]; x: real[N]; y: real[N] }
prior { a: real[J] ~ normal(0, 3); b ~ normal(0, 3) }
likelihood { y ~ normal(a[g] + b * x, 1) }
`

func savedData() mcl.Data {
	return mcl.Data{
		"g": []string{"0,5", "1,5", "0,5", "1,5", "0,5", "1,5"}, "site": []string{"n", "n", "n", "s", "s", "s"},
		"x": []float64{0, 1, 2, 0, 1, 2}, "y": []float64{0, 2, 2, 1, 1, 3},
	}
}

func bindSaved(t *testing.T, source string, changes mcl.Data) *mcl.Problem {
	t.Helper()
	data := savedData()
	for name, value := range changes {
		data[name] = value
	}
	return Must(Must(mcl.Compile("m.mcl", source)).Bind(t.Context(), data))
}

// throughFile returns draws as a file of them gives them back.
func throughFile(t *testing.T, post *mcl.Posterior) *mcl.Posterior {
	t.Helper()
	var file bytes.Buffer
	if err := post.WriteCSV(&file, 1); err != nil {
		t.Fatal(err)
	}
	return Must(mcl.Summarize(t.Context(), Must(posterior.ReadCSV("draws.csv", &file))))
}

func useDraws(t *testing.T, p *mcl.Problem, post *mcl.Posterior) map[string]error {
	_, scoring := mcl.Compare(t.Context(), []mcl.Candidate{{Problem: p, Posterior: post}}, mcl.CompareOptions{})
	if errors.Is(scoring, mcl.ErrUntrusted) { // six rows are few for it
		scoring = nil
	}
	return map[string]error{
		"Predict":  ErrorOf(p.Predict(t.Context(), post, mcl.PredictOptions{})),
		"Evaluate": ErrorOf(p.Evaluate(t.Context(), post, "b", 1)),
		"Compare":  scoring,
	}
}

func TestDrawsServeOnlyTheirModelAndData(t *testing.T) {
	post := throughFile(t, Must(bindSaved(t, savedModel, nil).Sample(t.Context(), mcl.SampleOptions{Seed: 1})))
	predicting := strings.Replace(savedModel, "x: real[N]", "x: real[N]; w: real[N]", 1) + "predict { v = b * w }"
	for name, c := range map[string]struct {
		source  string
		changes mcl.Data
		want    error
	}{
		"layout":          {"# the same\n" + strings.ReplaceAll(savedModel, "; ", "\n"), nil, nil},
		"predict block":   {predicting, mcl.Data{"w": []int{1, 2, 3, 4, 5, 6}}, nil},
		"unused column":   {savedModel, mcl.Data{"site": 7}, nil},
		"whole numbers":   {savedModel, mcl.Data{"x": []int{0, 1, 2, 0, 1, 2}}, nil},
		"other prior":     {strings.Replace(savedModel, "0, 3", "0, 4", 1), nil, posterior.ErrOtherModel},
		"other mean":      {strings.Replace(savedModel, "b * x", "b * (x - 1)", 1), nil, posterior.ErrOtherModel},
		"other predictor": {savedModel, mcl.Data{"x": []int{0, 1, 2, 0, 1, 3}}, posterior.ErrOtherData},
	} {
		for use, err := range useDraws(t, bindSaved(t, c.source, c.changes), post) {
			if !errors.Is(err, c.want) {
				t.Errorf("%s, %s: got %v, want %v", name, use, err, c.want)
			}
		}
	}
}

func TestOlderDrawsHaveNoOriginAndNoQuotes(t *testing.T) {
	p := bindSaved(t, savedModel, nil)
	post := throughFile(t, Must(p.Sample(t.Context(), mcl.SampleOptions{Seed: 1})))
	if post.Names[0] != `a["0,5"]` || !slices.Equal(post.Mean("a").Shape, []int{2}) {
		t.Errorf("the columns are %q, and a has the shape %v", post.Names, post.Mean("a").Shape)
	}
	post.Names[0], post.Names[1], post.Origins = "a[0,5]", "a[1,5]", nil
	for use, err := range useDraws(t, p, post) {
		if err != nil {
			t.Errorf("%s: %v", use, err)
		}
	}
}

func TestDrawsOfThePriorServeForPredictions(t *testing.T) {
	gaps := []float64{0, math.NaN(), 2, 0, 1, 2}
	for name, changes := range map[string]mcl.Data{"whole": nil, "missing outcome": {"y": gaps}} {
		data := savedData()
		for column, values := range changes {
			data[column] = values
		}
		prior := Must(Must(mcl.Compile("m.mcl", savedModel)).Prior().Bind(t.Context(), data))
		post := throughFile(t, Must(prior.Sample(t.Context(), mcl.SampleOptions{Seed: 1})))
		p := bindSaved(t, savedModel, changes)
		predicted, err := p.Predict(t.Context(), post, mcl.PredictOptions{})
		if err != nil || !predicted.Diagnostics.Has(diagnostic.PriorDraws) {
			t.Fatalf("%s: got %v, %v", name, predicted, err)
		}
		if err := useDraws(t, p, post)["Compare"]; !errors.Is(err, posterior.ErrOtherModel) {
			t.Errorf("%s: Compare gives %v", name, err)
		}
	}
}

func TestTemperedDrawsAreNoPosterior(t *testing.T) {
	p := bindSaved(t, savedModel, nil)
	post := throughFile(t, Must(p.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Temperature: 2})))
	predicted := Must(p.Predict(t.Context(), post, mcl.PredictOptions{}))
	if !predicted.Diagnostics.Warnings().Has(diagnostic.Tempered) {
		t.Errorf("got %v", predicted.Diagnostics)
	}
	scores, err := mcl.Compare(t.Context(), []mcl.Candidate{{Problem: p, Posterior: post}}, mcl.CompareOptions{})
	if !errors.Is(err, mcl.ErrUntrusted) || !scores.Diagnostics.Faults().Has(diagnostic.Tempered) {
		t.Errorf("got %v, %v", scores, err)
	}
}

func TestAGroupsDrawsServeOnlyItsRows(t *testing.T) {
	m := Must(mcl.Compile("m.mcl", savedModel))
	groups := Must(m.SampleBy(t.Context(), mcl.By{Column: "site"}, mcl.SampleOptions{Seed: 1}, savedData()))
	north := mcl.Data{"g": []string{"0,5", "1,5", "0,5"}, "x": []int{0, 1, 2}, "y": []int{0, 2, 2}}
	for name, c := range map[string]struct {
		group int
		rows  mcl.Data
		want  error
	}{
		"its own":   {0, north, nil},
		"another's": {1, north, posterior.ErrOtherData},
		"all":       {0, nil, posterior.ErrOtherData},
	} {
		for use, err := range useDraws(t, bindSaved(t, savedModel, c.rows), throughFile(t, groups[c.group].Result)) {
			if !errors.Is(err, c.want) {
				t.Errorf("%s rows, %s: got %v, want %v", name, use, err, c.want)
			}
		}
	}
}

func TestDiagnosticsNameTheirVariables(t *testing.T) {
	stuck := &posterior.Draws{Names: []string{"fixed", "apart", "divergent__"}, Chains: make([][]float64, 2)}
	for chain := range stuck.Chains {
		stuck.Chains[chain] = slices.Repeat([]float64{7, float64(chain), 1}, 50)
	}
	post, _ := mcl.Summarize(t.Context(), stuck)
	first := post.Diagnostics[slices.IndexFunc(post.Diagnostics, func(d diagnostic.Diagnostic) bool {
		return d.Code == diagnostic.RHat
	})]
	if !slices.Equal(first.Variables, []string{"apart"}) || !post.Diagnostics.Has(diagnostic.Divergences) {
		t.Errorf("got %v", post.Diagnostics)
	}
	redundant := strings.Replace(savedModel, "a[g] + b * x", "a[1] + a[2] + b * x", 1)
	fit, _ := bindSaved(t, redundant, mcl.Data{"g": []int{1, 2, 1, 2, 1, 2}}).Fit(t.Context(), mcl.FitOptions{})
	if d := fit.Diagnostics[0]; d.Code != diagnostic.Singular || !slices.Equal(d.Variables, []string{"a[1]", "a[2]"}) {
		t.Errorf("got %v", fit.Diagnostics)
	}
}
