package main

import (
	"fmt"
	"runtime"
	"strings"
)

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// printHeadings starts a Markdown table whose columns after the first hold numbers.
func printHeadings(headings ...string) {
	printRow(headings...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(headings)-1))
}

func fixed(x float64, decimals int) string { return fmt.Sprintf("%.*f", decimals, x) }

func megabytes(bytes float64) string { return fixed(bytes/1e6, 0) }

func machine() string {
	return fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
}
