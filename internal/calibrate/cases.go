package calibrate

import (
	"embed"
	"slices"

	"github.com/mcl-lang/mcl"
)

//go:embed models
var models embed.FS

// Samplers lists the exact methods that run Markov chains.
func Samplers() []string {
	return []string{"auto", "nuts", "hmc", "temper", "baoab", "eqn", "metropolis"}
}

// A Case is a model to calibrate on. Its predict block defines fit, a log likelihood.
type Case struct {
	// Name is that of the model which makes the data. Fitted names the one that is sampled, if it is another.
	Name, Fitted string
	// Hidden lists the elements of data vectors, counted from 1, that the sampler does not get.
	Hidden map[string][]int
	// NeedsJumps says that the posterior often has several peaks.
	NeedsJumps bool
}

// Suiting returns those of some samplers that can be right on the case.
func (c Case) Suiting(samplers []string) []string {
	return slices.DeleteFunc(slices.Clone(samplers), func(s string) bool {
		return c.NeedsJumps && s != "auto" && s != "temper"
	})
}

// Cases returns the models on which the samplers should be calibrated.
func Cases() []Case {
	return []Case{
		{Name: "groups"},
		{Name: "slopes"},
		{Name: "walk"},
		{Name: "walk_poisson"},
		{Name: "field_normal"},
		{Name: "field_poisson"},
		{Name: "crossed_normal"},
		{Name: "crossed_poisson"},
		{Name: "rates"},
		{Name: "matrices"},
		{Name: "truncation"},
		{Name: "missing", Hidden: map[string][]int{"x": {2, 5}, "y": {3}}},
		{Name: "mixture"},
		{Name: "gibbs"},
		{Name: "wave", NeedsJumps: true},
		{Name: "roots", NeedsJumps: true},
		{Name: "switches", NeedsJumps: true},
	}
}

func compile(name string) (*mcl.Model, error) {
	source, err := models.ReadFile("models/" + name + ".mcl")
	if err != nil {
		return nil, err
	}
	return mcl.Compile(name+".mcl", string(source))
}
