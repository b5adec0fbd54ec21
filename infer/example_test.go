package infer_test

import (
	"context"
	"fmt"

	"github.com/mcl-lang/mcl/infer"
)

// A normal with mean 3 and standard deviation 2, written in Go.
func ExampleSample() {
	density := func(x, grad []float64) float64 {
		z := (x[0] - 3) / 2
		grad[0] = -z / 2
		return -z * z / 2
	}
	result, err := infer.Sample(context.Background(), func() infer.Target { return infer.Pointwise(1, density) },
		infer.Options{Seed: 1, ESS: 50_000})
	if err != nil {
		panic(err)
	}
	x := result.Summary[0]
	fmt.Printf("mean %.1f, sd %.1f, faults %v\n", x.Mean, x.SD, result.Faults)
	// Output: mean 3.0, sd 2.0, faults []
}
