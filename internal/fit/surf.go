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
)

// A Level says which surface to map: how far below the maximum it is, and with how many points.
type Level struct {
	Drop   float64
	Points int
}

// A Surface is where the log density is some way below its maximum. The API's type of that name describes it.
type Surface struct {
	Points                 Table
	MaxError               float64
	Extents                []Extent
	LogVolume, LogVolumeSE float64
	Length                 float64
	diagnostic.Verdict
}

// An Extent is a profile likelihood interval.
type Extent struct {
	Name             string
	Estimate, Lo, Hi float64
}

// Limits on a surface.
const (
	mostSurfacePoints     = 1_000_000
	mostSurfaceDimensions = 100
)

// Surf maps a level surface around the maximum that [Maximize] finds.
func Surf(ctx context.Context, m *model.Model, level Level, options Options) (result *Surface, err error) {
	faults := density.WithAccurateODEs(ctx, m, density.HarmlessAtOptimum, func(m *model.Model) density.Points {
		result, err = surf(ctx, m, level, options)
		if result == nil {
			return density.Points{}
		}
		return result.Points.from(0)
	})
	if faults != nil {
		result.Diagnose(faults...)
	}
	return result, err
}

func surf(ctx context.Context, m *model.Model, at Level, options Options) (*Surface, error) {
	f, err := newFitter(m, options)
	switch {
	case err != nil:
		return nil, err
	case !(at.Drop > 0 && at.Drop <= math.MaxFloat64):
		return nil, errors.New("the drop must be a finite number above 0")
	case at.Points < 0 || at.Points > mostSurfacePoints:
		return nil, fmt.Errorf("the number of points must be from 1 to %d", mostSurfacePoints)
	case f.Dim() > mostSurfaceDimensions:
		return nil, fmt.Errorf("a surface may have at most %d parameters, and the model has %d",
			mostSurfaceDimensions, f.Dim())
	case len(f.lengthTerms()) > 0:
		return nil, errors.New("a surface cannot be mapped over a unit_vector: write it with angles")
	}
	if err := f.search(ctx); err != nil {
		return nil, err
	}
	nan := math.NaN()
	s := &Surface{
		Points: Table{Columns: f.fit.Parameters}, Verdict: f.fit.Verdict,
		MaxError: nan, LogVolume: nan, LogVolumeSE: nan, Length: nan,
	}
	if !f.best.Sound() || len(f.best.Held) > 0 || f.best.Root.Len() < f.Dim() {
		s.Diagnose(diagnostic.Fault(diagnostic.NoSurface,
			"a surface needs a maximum that is isolated, finite, smooth and off the bounds"))
		return s, nil
	}
	f.findExtents(ctx, s, at.Drop)
	if len(s.Faults) == 0 {
		f.survey(ctx, s, at)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return s, nil
}

func (f *fitter) findExtents(ctx context.Context, s *Surface, drop float64) {
	var open, lost []string
	values := slices.Clone(f.Parameters.At(f.best.X))
	for i, se := range f.standardErrors(f.Parameters, f.best.Root) {
		e := Extent{f.elements[i].Name, values[i], values[i], values[i]}
		if se > 0 {
			e.Lo, e.Hi = f.extent(ctx, f.Parameters.Element(i), drop, se)
		}
		s.Extents = append(s.Extents, e)
		if math.IsInf(e.Lo, 0) || math.IsInf(e.Hi, 0) {
			open = append(open, e.Name)
		} else if math.IsNaN(e.Hi - e.Lo) {
			lost = append(lost, e.Name)
		}
	}
	if len(open) > 0 {
		message := "the surface does not close: it reaches infinity in " + table.Listed(open) + ". Try a smaller drop"
		s.Diagnose(diagnostic.Fault(diagnostic.OpenSurface, message, open...))
	}
	if len(lost) > 0 {
		message := "the profile of " + table.Listed(lost) + " could not be followed to the surface"
		s.Diagnose(diagnostic.Warning(diagnostic.ProfileLost, message, lost...))
	}
}

func (f *fitter) survey(ctx context.Context, s *Surface, at Level) {
	level := optimize.NewLevel(f.problem.Objective, f.best.Result, at.Drop, f.LogJacobian(), f.rng)
	survey := level.Survey(ctx, cmp.Or(at.Points, 1000))
	s.LogVolume, s.LogVolumeSE = survey.LogVolume, survey.LogVolumeSE
	if !survey.Mixed || !(s.LogVolumeSE < 1) {
		s.Diagnose(diagnostic.Fault(diagnostic.UnsureVolume, "the inside is too long and thin to be explored evenly, "+
			"so its volume is unsure. Try a smaller drop, or other parameters"))
	}
	points, planar := survey.Points, f.Dim() == 2 && len(f.elements) == 2
	var curve [][]float64
	if planar {
		curve = level.Curve(ctx)
		if curve != nil {
			points = curve
		} else {
			s.Diagnose(diagnostic.Warning(diagnostic.PartialCurve,
				"the curve meets a bound or a jump, so it has no length, and its points are in no order"))
		}
	}
	s.MaxError = 0
	for _, x := range points {
		s.MaxError = max(s.MaxError, math.Abs(f.Loss(x)-f.best.Loss-at.Drop))
		s.Points.Rows = append(s.Points.Rows, slices.Clone(f.Parameters.At(x)))
	}
	if curve != nil {
		s.measureCurve()
	}
	// A profile follows one ridge, and points may have found another that goes further.
	for _, row := range s.Points.Rows {
		for i, value := range row {
			s.Extents[i].Lo, s.Extents[i].Hi = min(s.Extents[i].Lo, value), max(s.Extents[i].Hi, value)
		}
	}
}

// measureCurve takes the length and the area from the polygon, whose error shows in that of every other corner.
func (s *Surface) measureCurve() {
	polygon := func(stride int) (length, logArea float64) {
		rows, area := s.Points.Rows, 0.0
		for i := 0; i < len(rows); i += stride {
			origin, a, b := rows[0], rows[i], rows[min(i+stride, len(rows))%len(rows)]
			length += math.Hypot(b[0]-a[0], b[1]-a[1])
			area += (a[0]-origin[0])*(b[1]-origin[1]) - (b[0]-origin[0])*(a[1]-origin[1])
		}
		return length, math.Log(math.Abs(area) / 2)
	}
	length, logArea := polygon(1)
	_, rougher := polygon(2)
	s.Length = length
	if math.Abs(logArea-s.LogVolume) > 0.05+5*s.LogVolumeSE {
		s.Diagnose(diagnostic.Warning(diagnostic.PartialCurve,
			"the curve is only part of the surface: the inside has a hole, or comes in pieces"))
		return
	}
	s.LogVolume, s.LogVolumeSE = logArea, math.Abs(logArea-rougher)/3
}
