package plot

import (
	"fmt"
	"io"
	"testing"
)

func BenchmarkLargestTrace(b *testing.B) {
	var names []string
	for i := range 48 {
		names = append(names, fmt.Sprintf("b[%d]", i+1))
	}
	d := normalDraws(4, 2000, names...)
	for _, format := range []Format{SVG, PDF, PNG} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				f, err := Trace(d, "b")
				if err != nil {
					b.Fatal(err)
				}
				if err := f.Write(io.Discard, format); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
