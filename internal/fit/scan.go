package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/lang"
)

// An Axis is Count evenly spaced values of one element of a parameter, from Lo to Hi.
type Axis struct {
	Name   string
	Lo, Hi float64
	Count  int
}

func (a Axis) value(i int) float64 {
	share := float64(i) / float64(max(a.Count-1, 1))
	return a.Lo*(1-share) + a.Hi*share
}

// A Grid is the log density at some points, maximised over the other parameters. The API's Scan describes it.
type Grid struct {
	Table
	Best int
	diagnostic.Verdict
}

const mostGridPoints = 4_000_000

// Scan evaluates what [Maximize] maximises, over one axis or two.
func Scan(ctx context.Context, m *model.Model, over []Axis, options Options) (result *Grid, err error) {
	faults := density.WithAccurateODEs(ctx, m, density.HarmlessAtOptimum, func(m *model.Model) density.Points {
		result, err = scan(ctx, m, over, options)
		if result == nil {
			return density.Points{}
		}
		return result.from(result.Best)
	})
	if faults != nil {
		result.Diagnose(faults...)
	}
	return result, err
}

func scan(ctx context.Context, m *model.Model, over []Axis, options Options) (*Grid, error) {
	f, err := newFitter(m, options)
	if err != nil {
		return nil, err
	}
	g, err := f.newGrid(over)
	if err != nil {
		return nil, err
	}
	if err := f.search(ctx); err != nil {
		return nil, err
	}
	g.jacobian, _ = f.LeftJacobian(f.best.X)
	// A scan is a way to look into a bad fit, whose faults are no faults of its own.
	scan := &Grid{Table: Table{Columns: append(slices.Clone(f.fit.Parameters), ".log_density")}}
	scan.Diagnose(f.fit.Diagnostics.Faults().AsWarnings("")...)
	unsettled, highest, previous := 0, math.Inf(-1), gridPoint{}
	for i := range g.size {
		if ctx.Err() != nil {
			return scan, ctx.Err()
		}
		point := g.point(ctx, i, f.best.X)
		// The neighbour may be on a higher ridge than the one that leads from the optimum.
		if previous.x != nil && len(g.axes) < f.Dim() {
			if other := g.point(ctx, i, previous.x); other.logDensity > point.logDensity+1e-9 {
				point = other
			}
		}
		if point.unsettled {
			unsettled++
		}
		if point.logDensity > highest {
			scan.Best, highest = i, point.logDensity
		}
		scan.Rows, previous = append(scan.Rows, g.row(i, point)), point
	}
	if unsettled > 0 {
		message := fmt.Sprintf("the other parameters reached no optimum at %d of the %d points", unsettled, g.size)
		scan.Diagnose(diagnostic.Fault(diagnostic.ProfileLost, message))
	}
	if math.IsInf(highest, -1) {
		scan.Diagnose(diagnostic.Fault(diagnostic.ZeroDensity, "the density is zero all over the grid"))
		return scan, nil
	}
	for k, axis := range g.axes {
		if i := g.position(scan.Best, k); axis.Count > 1 && (i == 0 || i == axis.Count-1) {
			message := "the best point is at an end of the range of " + table.Listed([]string{axis.Name})
			scan.Diagnose(diagnostic.Warning(diagnostic.EndOfRange, message, axis.Name))
		}
	}
	return scan, nil
}

type grid struct {
	*fitter
	axes    []Axis
	columns []int // the element of each axis
	size    int
	// jacobian is that of the left sides, which a fit counts in its log density too.
	jacobian float64
}

func (f *fitter) newGrid(axes []Axis) (*grid, error) {
	if len(axes) < 1 || len(axes) > 2 {
		return nil, errors.New("a scan is over one parameter or two")
	}
	g, schema := &grid{fitter: f, axes: axes, size: 1}, f.fit.Schema.For(f.fit.Parameters)
	for _, axis := range axes {
		i := -1
		if columns, shape := schema.Find(axis.Name); columns != nil && shape == nil {
			i = columns[0]
		}
		switch {
		case i < 0 && f.integral != nil:
			return nil, fmt.Errorf("cannot scan %s: with %s integrated out, the parameters are %s", axis.Name,
				table.Listed(f.integral.names()), table.Listed(f.fit.Parameters))
		case i < 0:
			near := cmp.Or(lang.Nearest(axis.Name, f.fit.Parameters), table.Listed(f.fit.Parameters))
			return nil, fmt.Errorf("cannot scan %s: that is no single element of a parameter, as %s would be",
				axis.Name, near)
		case slices.Contains(g.columns, i):
			return nil, fmt.Errorf("cannot scan %s twice", axis.Name)
		case axis.Count < 1 || !(math.Abs(axis.Hi-axis.Lo) <= math.MaxFloat64):
			return nil, fmt.Errorf("cannot scan %s: its range must be finite, with 1 point or more", axis.Name)
		case axis.Count > mostGridPoints/g.size:
			return nil, fmt.Errorf("the grid is too large: the limit is %d points", mostGridPoints)
		}
		g.columns, g.size = append(g.columns, i), g.size*axis.Count
	}
	return g, nil
}

// position returns how far along axis k point i is.
func (g *grid) position(i, k int) int {
	if k+1 < len(g.axes) {
		return i / g.axes[k+1].Count
	}
	return i % g.axes[k].Count
}

// A gridPoint has the best coordinates for one place on the grid. They are nil where the density is zero.
type gridPoint struct {
	x          []float64
	logDensity float64
	unsettled  bool
}

// point finds point i by a search from start.
func (g *grid) point(ctx context.Context, i int, start []float64) gridPoint {
	x, nowhere := slices.Clone(start), gridPoint{logDensity: math.Inf(-1)}
	var fixed []int
	var springs []optimize.Spring
	for k, axis := range g.axes {
		switch e, value := g.elements[g.columns[k]], axis.value(g.position(i, k)); {
		case value <= e.Lo || value >= e.Hi:
			return nowhere
		case e.Coordinate >= 0:
			x[e.Coordinate], fixed = e.Free(value), append(fixed, e.Coordinate)
		default:
			slack := cmp.Or(math.Abs(axis.Hi-axis.Lo), math.Abs(value), 1) * 1e-3
			springs = append(springs, optimize.Spring{
				Quantity: g.Parameters.Element(g.columns[k]), Goal: value, Slack: slack,
			})
		}
	}
	x, settled := optimize.Profile(ctx, g.aroundBest(), x, fixed, springs)
	if x == nil {
		return nowhere
	}
	return gridPoint{x, g.jacobian - g.Loss(x), !settled}
}

func (g *grid) row(i int, point gridPoint) []float64 {
	row := append(slices.Repeat([]float64{math.NaN()}, len(g.elements)), point.logDensity)
	if point.x != nil {
		copy(row, g.Parameters.At(point.x))
	}
	for k, axis := range g.axes {
		row[g.columns[k]] = axis.value(g.position(i, k))
	}
	return row
}
