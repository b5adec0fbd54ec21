//go:build !linux

package main

import (
	"math"
	"os"
)

// peakBytes is known only on Linux.
func peakBytes(*os.ProcessState) float64 { return math.NaN() }
