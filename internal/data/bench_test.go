package data

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// grid writes 10,000 rows of 26 normal draws, with the given decimals (-1 for all).
func grid(decimals int, between string) string {
	r := rand.New(rand.NewPCG(1, 2))
	rows, cells := make([]string, 10_000), make([]string, 26)
	for i := range rows {
		for j := range cells {
			cells[j] = strconv.FormatFloat(r.NormFloat64(), 'f', decimals, 64)
		}
		rows[i] = strings.Join(cells, ",")
	}
	return strings.Join(rows, between)
}

func BenchmarkRead(b *testing.B) {
	const letters = "a|b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z"
	header := strings.ReplaceAll(letters, "|", ",") + "\n"
	matrix := func(decimals int) string { return fmt.Sprintf(`{"N":1,"X":[[%s]]}`, grid(decimals, "],[")) }
	for _, c := range []struct{ name, file, wants string }{
		{"json/full", matrix(-1), "X"},
		{"json/short", matrix(2), "X"},
		{"json/unused", matrix(2), "N"},
		{"json/tiny", `{"J": 4, "y": [28, 8, -3, 7], "sigma": [15, 10, 16, 11]}`, "J|y|sigma"},
		{"csv/full", header + grid(-1, "\n"), letters},
		{"csv/short", header + grid(2, "\n"), letters},
		{"csv/labels", "g,x\n" + strings.Repeat("\"Saint Paul\",1.25\n\"Oslo\",NA\n", 50_000), "@g|x"},
		{"csv/tiny", "y,sigma\n28,15\n8,10\n-3,16\n7,11\n", "y|sigma"},
	} {
		wants := parseWants(c.wants)
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(c.file)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := text(c.file).Read(b.Context(), wants); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
