package generate_test

import (
	"fmt"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// With no lag, running sum or effect of its own, a row's prediction owes nothing to the rows that come with it.
func TestTrainingRowsKeepTheirPredictionsAsNewRows(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := newRegression(seed)
			r.family.text, r.family.outcome = "normal(%s, 1e-12)", "real" // so that a replicate is its mean
			draw := []float64{r.NormFloat64(), r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}
			text, n := r.spell(), len(r.x)
			t.Log("\n" + text)
			problem := ProblemOf(t, text, mcl.Data{"x": r.x, "y": r.y, "g": labelsOf(r.g)})
			own := Must(problem.Predict(t.Context(), repeated(draw, 2), mcl.PredictOptions{}))
			for name, rows := range map[string][]int{
				"alone":    {r.IntN(n)},
				"a subset": r.Perm(n)[:2+r.IntN(n-2)],
				"shuffled": r.Perm(n),
				"repeated": append(r.Perm(n), r.Perm(n)[:2]...),
			} {
				fresh := mcl.Data{"x": pick(r.x, rows), "g": labelsOf(pick(r.g, rows))}
				if seed%2 == 0 {
					fresh["y"] = pick(r.y, rows)
				}
				options := mcl.PredictOptions{New: []mcl.Source{fresh}}
				again, err := problem.Predict(t.Context(), repeated(draw, 2), options)
				if err != nil {
					t.Fatalf("%s: %v", name, err)
				}
				for _, variable := range []string{"eta", "y"} {
					for i, row := range rows {
						what := fmt.Sprintf("%s: %s of row %d", name, variable, row+1)
						want := r.eta(draw, r.x[row], r.g[row])
						WantNear(t, what+" in training", own.Mean(variable).Values[row], want, 1e-9)
						WantNear(t, what, again.Mean(variable).Values[i], want, 1e-9)
					}
				}
			}
		})
	}
}

func pick[T any](column []T, rows []int) (picked []T) {
	for _, row := range rows {
		picked = append(picked, column[row])
	}
	return picked
}
