package posterior

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl/internal/table"
)

// A Circle is a range whose two ends are one point: that of an angle, a phase or a time of day.
// The zero value stands for a line.
type Circle struct{ Lo, Period float64 }

// IsLine reports whether c is no circle.
func (c Circle) IsLine() bool { return c.Period == 0 }

// Wrap moves x by whole periods into the range. A line leaves it as it is.
func (c Circle) Wrap(x float64) float64 {
	if c.IsLine() {
		return x
	}
	return x - c.Period*math.Floor((x-c.Lo)/c.Period)
}

const (
	// Under a mean resultant length of leastResultant, that of a von Mises with kappa 0.4, draws have no clear middle.
	leastResultant = 0.2
	// Draws straddle the ends of their range if another cut lowers their variance by more than this share.
	leastGain = 0.001
)

// unwrap moves draws that straddle the ends of c to within half a period of their circular mean, such that their own
// mean lies in c. It returns the turn that they are then in, or a line if it has left them alone.
func (c Circle) unwrap(x []float64) (turn Circle) {
	if c.IsLine() {
		return Circle{}
	}
	var cos, sin float64
	for _, value := range x {
		s, k := math.Sincos(2 * math.Pi * (value - c.Lo) / c.Period)
		cos, sin = cos+k, sin+s
	}
	if !(math.Hypot(cos, sin) >= leastResultant*float64(len(x))) {
		return Circle{}
	}
	turn = Circle{c.Lo + c.Period*(math.Atan2(sin, cos)/(2*math.Pi)-0.5), c.Period}
	moved := make([]float64, len(x))
	for i, value := range x {
		moved[i] = turn.Wrap(value)
	}
	mean, variance := stat.MeanVariance(moved, nil)
	if !(variance < (1-leastGain)*stat.Variance(x, nil)) {
		return Circle{}
	}
	turn.Lo += c.Wrap(mean) - mean
	for i, value := range x {
		x[i] = turn.Wrap(value)
	}
	return turn
}

// Angles returns the circles of the variables that are angles, by name.
func (d *Draws) Angles() map[string]Circle {
	angles := map[string]Circle{}
	if d.schema == nil { // names alone tell of none, and are slow to read
		return angles
	}
	for _, v := range d.Schema().vars {
		if !v.Circle.IsLine() {
			angles[v.Name] = v.Circle
		}
	}
	return angles
}

// SetAngles tells d that some of its variables are angles. Their summaries are then taken round their circular means.
func (d *Draws) SetAngles(angles map[string]Circle) {
	if len(angles) == 0 {
		return
	}
	marked := *d.Schema()
	marked.vars = slices.Clone(marked.vars)
	for i, v := range marked.vars {
		if circle, ok := angles[v.Name]; ok {
			marked.vars[i].Circle = circle
		}
	}
	d.schema = &marked
}

// anglesIn returns those that any of the parts knows of.
func anglesIn(parts ...*Draws) map[string]Circle {
	angles := map[string]Circle{}
	for _, part := range parts {
		maps.Copy(angles, part.Angles())
	}
	return angles
}

// circles returns that of each column.
func (d *Draws) circles() []Circle {
	circles := make([]Circle, len(d.Names))
	if d.schema == nil {
		return circles
	}
	for _, v := range d.Schema().vars {
		for _, column := range v.Columns {
			circles[column] = v.Circle
		}
	}
	return circles
}

// AngleRemark names the elements that are summarised round their circular means, or is empty.
func (s Summary) AngleRemark() string {
	var names []string
	for _, v := range s {
		if !v.Turn.IsLine() {
			names = append(names, table.Printable(v.Name))
		}
	}
	if names == nil {
		return ""
	}
	return "angles taken round their circular means, so an interval may pass a bound: " + table.Listed(names)
}
