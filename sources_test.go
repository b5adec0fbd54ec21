package mcl_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func TestStructsGiveTheSameDataAsAMap(t *testing.T) {
	type site struct{ Place string }
	type secret struct{ Y int }
	type row struct {
		*site
		Weight  *float64 `mcl:"y"`
		X       [2]int
		Ignored chan int
		hidden  int
	}
	type whole struct {
		secret `mcl:"-"`
		Place  []string
		Values []any `mcl:"Y"`
		X      *mat.Dense
	}
	model := Must(mcl.Compile("m", `data { place: index(J)[N]; y: real[N]; X: real[N, 2] }
		prior { a: real[J] ~ normal(0, 1) }
		likelihood { y ~ normal(a[place] + X @ [1, 2], 1) }`))
	density := func(source mcl.Source) mcl.Density {
		return Must(Must(model.Bind(t.Context(), source)).LogDensity(t.Context(), mcl.Data{"a": []int{1, 2}}))
	}
	want := density(mcl.Data{"place": []string{"b", "a"}, "y": []any{2.5, nil}, "X": [][]int{{1, 2}, {3, 4}}})
	rows := []row{{site: &site{"b"}, Weight: new(2.5), X: [2]int{1, 2}, hidden: 1}, {site: &site{"a"}, X: [2]int{3, 4}}}
	columns := whole{secret{1}, []string{"b", "a"}, []any{2.5, nil}, mat.NewDense(2, 2, []float64{1, 2, 3, 4})}
	for _, value := range []any{rows, &rows, []*row{&rows[0], &rows[1]}, columns, &columns} {
		if got := density(mcl.Struct(value)); !reflect.DeepEqual(got, want) {
			t.Errorf("%T: got %v, want %v", value, got, want)
		}
	}
}

func TestOddSourcesAreErrors(t *testing.T) {
	cycle := []any{nil}
	cycle[0] = cycle
	type twins struct {
		A []int `mcl:"y"`
		B []int `mcl:"y"`
	}
	model := Must(mcl.Compile("mean.mcl", meanModel))
	for _, c := range []struct {
		source mcl.Source
		want   string
	}{
		{nil, "no data"},
		{(*mcl.Simulation)(nil), "no data"},
		{mcl.Data(nil), "there is no y"},
		{mcl.File(nil, "y.csv"), "no file system"},
		{mcl.Struct(nil), "is nil"},
		{mcl.Struct((*twins)(nil)), "is nil"},
		{mcl.Struct([]int{1}), "must be a struct"},
		{mcl.Struct(twins{}), "more than one field"},
		{mcl.Struct(struct{ Z int }{}), "there is no y"},
		{mcl.Struct([]struct{ Y func() }{{}}), "is not data"},
		{mcl.Data{"y": cycle}, "nested deeper"},
		{mcl.Data{"y": map[int]int{}}, "is not data"},
		{mcl.Data{"y": [][]int{{1}, {}}}, "rectangular"},
	} {
		if _, err := model.Bind(t.Context(), c.source); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%T: got %v, want %q", c.source, err, c.want)
		}
	}
}

func TestResultsHaveTheShapesOfTheirVariables(t *testing.T) {
	problem := Must(Must(mcl.Compile("m", `data { town: index(J)[N] }
		prior {
			a: real[J] ~ normal([10, 20], 0.01)
			M: real[2, 3] ~ normal([[1, 2, 3], [4, 5, 6]], 0.01)
			s ~ normal(7, 0.01)
		}`)).Bind(t.Context(), mcl.Data{"town": []string{"Duluth, MN", "Ely, MN"}}))
	post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Chains: 4, Draws: 500}))
	fit := Must(problem.Fit(t.Context(), mcl.FitOptions{MAP: true}))
	for name, want := range map[string]*mcl.Array{
		"a":          {Shape: []int{2}, Values: []float64{10, 20}},
		"M":          {Shape: []int{2, 3}, Values: []float64{1, 2, 3, 4, 5, 6}},
		"s":          {Values: []float64{7}},
		"a[Ely, MN]": {Values: []float64{20}},
	} {
		draws := post.Array(name)
		last := &mcl.Array{Shape: draws.Shape[1:], Values: draws.Dense().RawRowView(1999)}
		for _, got := range []*mcl.Array{post.Mean(name), fit.Array(name), last} {
			if draws.Shape[0] != 2000 || !slices.Equal(got.Shape, want.Shape) ||
				!mat.EqualApprox(got.Dense(), want.Dense(), 0.05) {
				t.Errorf("%s: got %v, want %v", name, got, want)
			}
		}
	}
	if got := Must(mcl.Summarize(t.Context(), post.Draws)).Mean("M").Shape; !slices.Equal(got, []int{2, 3}) {
		t.Errorf("without its model, M has the shape %v", got)
	}
	if post.Array("b").Dense() != nil || post.Mean("") != nil || fit.Array("M[3,1]") != nil {
		t.Error("an unknown name has values")
	}
}
