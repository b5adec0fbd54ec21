package generate_test

import (
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// The example of the manual finds the states behind two series with gaps.
func TestTheManualsHiddenMarkovModel(t *testing.T) {
	const steps = 40
	_, section, _ := strings.Cut(string(Must(os.ReadFile("../../docs/discrete.md"))), "## Hidden Markov models")
	random := rand.New(rand.NewPCG(1, 2))
	heat, speed, calls := make([]float64, steps), make([]float64, steps), make([]float64, steps)
	for i := range steps {
		state := float64(i / 10 % 2)
		heat[i], speed[i], calls[i] = random.NormFloat64(), 6*state+random.NormFloat64(), 1+8*state
	}
	speed[3], speed[14], calls[14], calls[25] = math.NaN(), math.NaN(), math.NaN(), math.NaN()
	source := strings.Split(section, "```")[1]
	data := mcl.Data{"heat": heat, "speed": speed, "calls": calls}
	p := ProblemOf(t, source, data)
	ProblemOf(t, strings.Replace(source, "Y ~", "columns(Y[:, 1], Y[:, 2]) ~", 1), data)
	post := PointMass(2, numbersByName{
		"mu[1]": 0, "mu[2]": 6, "rate[1]": 1, "rate[2]": 9, "a[1]": -2, "a[2]": -2, "b": 0,
	})
	predicted := Must(p.Predict(t.Context(), post, mcl.PredictOptions{Seed: 1}))
	for name, want := range map[string]float64{"path[4]": 1, "path[15]": 2, "path[26]": 1, "path[40]": 2} {
		WantNear(t, name, predicted.Column(name)[0], want, 0)
	}
	// A step without outcomes, between two that are surely in state 2, has left it only by two moves.
	WantNear(t, "chance", predicted.Column("chance[15,1]")[0], 1/(1+math.Exp(4)), 1e-6)
}
