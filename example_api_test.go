package mcl_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"testing/fstest"

	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl"
)

// A slice of structs is a table, and a fit gives its estimates by name.
func ExampleStruct() {
	type tree struct {
		Orchard string
		Kilos   float64 `mcl:"yield"`
	}
	trees := []tree{{"north", 30}, {"south", 41}, {"north", 34}, {"south", 45}}

	model, err := mcl.Compile("trees.mcl", `
		data { orchard: index(J)[N]; yield: real[N] }
		prior { level: real[J]; sigma: positive }
		likelihood { yield ~ normal(level[orchard], sigma) }`)
	if err != nil {
		log.Fatal(err)
	}
	problem, err := model.Bind(context.Background(), mcl.Struct(trees))
	if err != nil {
		log.Fatal(err)
	}
	fit, err := problem.Fit(context.Background(), mcl.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	south, _ := fit.Estimate("level[south]")
	fmt.Printf("levels %.1f, south %.1f ± %.1f\n", fit.Array("level").Values, south.Value, south.SE)
	// Output: levels [32.0 43.0], south 43.0 ± 1.4
}

// The model calls a function that is written in Go.
func ExampleFunc() {
	remaining := mcl.Func{
		Name: "remaining", Args: []string{"t", "half_life"},
		Value: func(x []float64) float64 { return math.Exp2(-x[0] / x[1]) },
		Gradient: func(grad, x []float64) {
			grad[0] = -math.Ln2 * math.Exp2(-x[0]/x[1]) / x[1]
			grad[1] = -grad[0] * x[0] / x[1]
		},
	}
	model, err := mcl.Compile("decay.mcl", `
		data { t: real[N]; share: real[N] }
		prior { half_life: positive }
		likelihood { share ~ normal(remaining(t, half_life), 0.01) }`, remaining)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	problem, err := model.Bind(ctx, mcl.Data{"t": []int{3, 6, 9}, "share": []float64{0.5, 0.25, 0.125}})
	if err != nil {
		log.Fatal(err)
	}
	check, err := problem.CheckGradient(ctx, 1, nil)
	if err != nil {
		log.Fatal(err)
	}
	fit, err := problem.Fit(ctx, mcl.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the gradient is right: %v; the half-life is %.2f\n", check.Agrees(), fit.Estimates[0].Value)
	// Output: the gradient is right: true; the half-life is 3.00
}

// The draws of a vector are a matrix with a row for each draw.
func ExamplePosterior_Array() {
	model, err := mcl.Compile("pair.mcl", "prior { x ~ mvnormal([1, 2], [[1, 0.8], [0.8, 1]]) }")
	if err != nil {
		log.Fatal(err)
	}
	problem, err := model.Bind(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	post, err := problem.Sample(context.Background(), mcl.SampleOptions{Seed: 1, Chains: 4, Draws: 5000})
	if err != nil {
		log.Fatal(err)
	}
	x := post.Array("x")
	fmt.Println(x.Shape, x.Dense().RawMatrix().Cols)
	fmt.Printf("means %.1f, correlation %.1f\n", post.Mean("x").Values, stat.Correlation(post.Column("x[1]"), post.Column("x[2]"), nil))
	// Output:
	// [20000 2] 2
	// means [1.0 2.0], correlation 0.8
}

func ExampleProblem_Predict() {
	files := fstest.MapFS{"line.csv": {Data: []byte("x,y\n1,3\n2,5\n3,7\n")}} // or os.DirFS(".")
	model, err := mcl.Compile("line.mcl", `
		data { x: real[N]; y: real[N] }
		prior { a ~ normal(0, 10); b ~ normal(0, 10) }
		likelihood { y ~ normal(a + b * x, 0.1) }`)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	problem, err := model.Bind(ctx, mcl.File(files, "line.csv"))
	if err != nil {
		log.Fatal(err)
	}
	post, err := problem.Sample(ctx, mcl.SampleOptions{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	predicted, err := problem.Predict(ctx, post, mcl.PredictOptions{New: []mcl.Source{mcl.Data{"x": []int{0, 4}}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", predicted.Mean("y").Values)
	// Output: [1.0 9.0]
}

// A result that fails its checks still comes back, with the error.
func ExampleErrUntrusted() {
	model, err := mcl.Compile("short.mcl", "prior { x ~ normal(0, 1) }")
	if err != nil {
		log.Fatal(err)
	}
	problem, err := model.Bind(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	post, err := problem.Sample(context.Background(), mcl.SampleOptions{Seed: 1, Chains: 2, Draws: 10})
	if errors.Is(err, mcl.ErrUntrusted) {
		fmt.Println(post.Len(), "draws are too few")
	}
	// Output: 10 draws are too few
}

func ExampleError() {
	_, err := mcl.Compile("typo.mcl", "prior {\n  x ~ normel(0, 1)\n}")
	if fault, ok := errors.AsType[*mcl.Error](err); ok {
		line, column := fault.Span.Position()
		fmt.Println(line, column, fault.Message)
	}
	// Output: 2 7 there is no function or distribution called normel
}

func ExampleFunc_blackBox() {
	spectrum := mcl.Func{
		Name: "spectrum", Args: []string{"wavelength", "height", "centre"}, Like: "wavelength",
		Values: func(flux, x []float64) {
			height, centre := x[len(flux)], x[len(flux)+1]
			for i := range flux {
				flux[i] = height / (1 + (x[i]-centre)*(x[i]-centre))
			}
		},
	}
	model, err := mcl.Compile("line.mcl", `
		data { wavelength = 1:5; flux = [2, 5, 10, 5, 2] }
		prior { height: positive; centre: real }
		likelihood { flux ~ normal(spectrum(wavelength, height, centre), 0.1) }`, spectrum)
	if err != nil {
		panic(err)
	}
	problem, err := model.Bind(context.Background())
	if err != nil {
		panic(err)
	}
	fit, err := problem.Fit(context.Background(), mcl.FitOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Printf("height %.2f at %.2f\n", fit.Estimates[0].Value, fit.Estimates[1].Value)
	// Output: height 10.00 at 3.00
}
