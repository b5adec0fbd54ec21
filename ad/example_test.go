package ad_test

import (
	"fmt"

	"github.com/mcl-lang/mcl/ad"
)

// The log likelihood of a normal mean, and its derivative.
func Example() {
	mean := ad.Input()
	logp := ad.Total(ad.Vector(1, 2, 6).Sub(mean).Square().Scale(-0.5))
	slope := ad.Gradient(logp, mean)[0]

	m := ad.Compile(1, []ad.Value{mean}, []ad.Value{logp, slope}).NewMachine()
	for _, x := range []float64{2, 4} {
		m.Input(0)[0] = x
		m.Run()
		fmt.Println(x, m.Output(0), m.Output(1))
	}
	// Output:
	// 2 [-8.5] [3]
	// 4 [-8.5] [-3]
}
