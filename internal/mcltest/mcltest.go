// Package mcltest has what the tests that go through the API share. They import it with a dot.
package mcltest

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

// Must returns the result of a step that a test only prepares with.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ErrorOf drops the result of a call.
func ErrorOf[T any](_ T, err error) error { return err }

// BindSource compiles a model and binds it to its data.
func BindSource(t testing.TB, source string, data mcl.Data) (*mcl.Problem, error) {
	model, err := mcl.Compile("model.mcl", source)
	if err != nil {
		return nil, err
	}
	return model.Bind(t.Context(), data)
}

// ProblemOf compiles and binds a model that must have no error.
func ProblemOf(t testing.TB, source string, data ...mcl.Source) *mcl.Problem {
	t.Helper()
	return Must(Must(mcl.Compile("model.mcl", source)).Bind(t.Context(), data...))
}

// PointMass returns n draws that all have the given values.
func PointMass(n int, values map[string]float64) *mcl.Posterior {
	draws, row := &posterior.Draws{}, []float64(nil)
	for name, x := range values {
		draws.Names, row = append(draws.Names, name), append(row, x)
	}
	draws.Chains = [][]float64{slices.Repeat(row, n)}
	return &mcl.Posterior{Draws: draws}
}

// VariableOf returns the summary of the element with the given name.
func VariableOf(t testing.TB, post *mcl.Posterior, name string) posterior.Variable {
	t.Helper()
	i := slices.IndexFunc(post.Summary(), func(v posterior.Variable) bool { return v.Name == name })
	if i < 0 {
		t.Fatalf("%s was not saved", name)
	}
	return post.Summary()[i]
}

// WantNear fails the test unless got is within the tolerance of want. NaN is near nothing.
func WantNear(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.12g, want %.12g ± %.2g", what, got, want, tolerance)
	}
}

// WantError fails the test unless the error has the text in its message.
func WantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, want one with %q", err, text)
	}
}
