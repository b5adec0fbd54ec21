package mcl_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mcl-lang/mcl"
)

// Five heads in eight tosses make the posterior beta(6, 4), whose mean is 0.6.
func Example() {
	model, err := mcl.Compile("coin.mcl", `
		data { heads: int(0, 1)[N] }
		prior { p ~ uniform(0, 1) }
		likelihood { heads ~ bernoulli(p) }`)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	problem, err := model.Bind(ctx, mcl.Data{"heads": []int{1, 0, 1, 1, 0, 1, 0, 1}})
	if err != nil {
		log.Fatal(err)
	}
	post, err := problem.Sample(ctx, mcl.SampleOptions{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range post.Summary() {
		fmt.Printf("%s is about %.1f\n", v.Name, v.Mean)
	}
	// Output: p is about 0.6
}

func ExampleEval() {
	value, err := mcl.Eval(context.Background(), "[[1, 2], [3, 4]] @ [1, 1]", 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(value.Shape, value.Values)
	// Output: [2] [3 7]
}
