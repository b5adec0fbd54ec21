package mcl_test

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

func TestEveryResultMarshals(t *testing.T) {
	ctx, nan, inf := t.Context(), math.NaN(), math.Inf(1)
	model := Must(mcl.Compile("m.mcl",
		"data { y: real[4] }\nprior { m ~ normal(0, 9) }\nlikelihood { y ~ normal(m, 1) }"))
	problem := Must(model.Bind(ctx, mcl.Data{"y": []int{1, 2, 2, 3}}))
	post, fit := Must(problem.Sample(ctx, mcl.SampleOptions{})), Must(problem.Fit(ctx, mcl.FitOptions{MAP: true}))
	comparison := Must(mcl.Compare(ctx, []mcl.Candidate{{Problem: problem, Posterior: post}}, mcl.CompareOptions{}))
	grid := mcl.Table{Columns: []string{"m", ".log_density"}, Rows: [][]float64{{1, -inf}}}
	for _, c := range []struct {
		result any
		want   string
	}{
		{post, `"variables":[{"name":"m","mean":`},
		{*fit, `"aic":null`},
		{comparison, `"pointwise":[{"observation":"y[1]"`},
		{Must(model.Simulate(ctx, 7)), `"warnings":[],"data":{"y":[`},
		{Must(problem.LogDensity(ctx, mcl.Data{"m": 0})), `"gradient":{"m":8}`},
		{Must(problem.Outcomes(ctx)), `{"name":"y[1]","value":1,"error":1,"lo":"nan"`},
		{mcl.Array{Shape: []int{2, 2}, Values: []float64{1, nan, inf, -inf}}, `[[1,"nan"],["inf","-inf"]]`},
		{mcl.Variable{Name: "v", Array: mcl.Array{Values: []float64{nan}}}, `{"name":"v","value":"nan"}`},
		{grid, `"rows":[[1,"-inf"]]`},
		{mcl.Scan{Table: grid}, `{"best":{"m":1},"log_density":"-inf"`},
		{mcl.Surface{Extents: []mcl.Extent{{Hi: inf}}}, `"hi":"inf"`},
		{mcl.GradientCheck{Error: inf}, `"gradient_error":"inf"`},
		{mcl.Propagated{SE: nan}, `"se":"nan"`},
		{mcl.Envelope{LogDensity: []float64{-inf}}, `"log_density":["-inf"]`},
		{mcl.Column{Values: []float64{nan}}, `"values":["nan"]`},
		{posterior.Sensitivity{Prior: nan}, `"prior":"nan"`},
		{mcl.Group[mcl.Fit]{Label: "a", Result: fit}, `{"name":"a","method":`},
		{mcl.Group[mcl.Posterior]{Label: "a", Err: errors.New("no")}, `{"name":"a","error":"no"}`},
		{[]any{mcl.Posterior{}, mcl.Fit{}, mcl.Scan{}, mcl.Comparison{}, mcl.Simulation{}, mcl.Array{}}, `null]`},
	} {
		if text, err := json.Marshal(c.result); err != nil || !strings.Contains(string(text), c.want) {
			t.Errorf("%T: got %s, %v, want %s", c.result, text, err, c.want)
		}
	}
	wantError(t, ErrorOf(json.Marshal(mcl.Array{Shape: []int{3}})), `shape \[3\] cannot have 0 values`)
}
