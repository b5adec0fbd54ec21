package ad

import "testing"

// Allocations stand in for time, since every walk over a graph allocates for each node.
func TestManyScansCostNoMoreThanTheirNumber(t *testing.T) {
	cost := func(scans int) float64 {
		return testing.AllocsPerRun(1, func() {
			x := Input(3)
			y := x
			for range scans {
				y = y.CumSum().Sigmoid()
			}
			Gradient(y, x)
		})
	}
	if few, many := cost(20), cost(200); many > 12*few {
		t.Errorf("20 scans take %v allocations, and 200 take %v", few, many)
	}
}
