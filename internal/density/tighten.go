package density

import (
	"context"
	"fmt"
	"math"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/model"
)

const (
	// tightening is the factor between one tolerance of an ode and the next.
	tightening = 0.01
	// mostTightenings takes the default tolerance as far as rounding allows.
	mostTightenings = 3
)

// An error in the log density of d moves a result by about d standard errors, which for draws is then
// within their Monte Carlo error. At an optimum whose fit is perfect, it may move it by √(2d).
const (
	HarmlessAtDraws   = 0.03
	HarmlessAtOptimum = 0.002
)

// Points is a few rows of a result, under the names of its columns.
type Points struct {
	Columns []string
	Rows    [][]float64
}

// WithAccurateODEs runs a method, and then solves any ode again at the points that it returns, with a tighter
// tolerance. While that moves the log density by more than is harmless, it runs the method again at that tolerance
// (Timonen, Siccha, Bales, Lähdesmäki and Vehtari 2023). It returns a fault if none is tight enough.
func WithAccurateODEs(
	ctx context.Context, m *model.Model, harmless float64, method func(*model.Model) Points,
) diagnostic.List {
	for tightenings := 0; ; tightenings++ {
		points := method(m)
		if len(points.Rows) == 0 || ctx.Err() != nil || !m.HasODE() {
			return nil
		}
		tight := m.Tightened(tightening)
		switch shift := greatestShift(m, tight, points); {
		case shift <= harmless, shift <= HarmlessAtDraws && tightenings == mostTightenings:
			return nil
		case tightenings == mostTightenings:
			message := fmt.Sprintf("the error of an ode still moves the log density by %.2g at the "+
				"tightest tolerance: the system may be chaotic over these times", shift)
			return diagnostic.List{diagnostic.Fault(diagnostic.ODEError, message)}
		}
		m = tight
	}
}

// greatestShift returns by how much the log density of a tightened model differs, over up to
// [ad.Lanes] points. It is 0 if their columns lack a parameter that an ode reads.
func greatestShift(m, tight *model.Model, points Points) (shift float64) {
	var differences []ad.Value
	for i, s := range m.Sites {
		if s.LogDensity.HasODE() {
			differences = append(differences, tight.Sites[i].LogDensity.Sub(s.LogDensity).Flat())
		}
	}
	reading, err := model.NewReading(m, points.Columns)
	if err != nil {
		return 0
	}
	q, err := reading.Compile(ad.Concat(differences...).Sum(), nil)
	if err != nil {
		return 0
	}
	for _, difference := range q.NewEvaluator()(points.Rows, nil) {
		if math.Abs(difference) > shift { // never true where the tighter solver has failed
			shift = math.Abs(difference)
		}
	}
	return shift
}
