package mcl

import (
	"github.com/mcl-lang/mcl/diagnostic"
)

// MarshalJSON gives an item of the groups that --by --json prints: the result with the label as its name.
// A group that has failed has its error in place of a result.
func (g Group[R]) MarshalJSON() ([]byte, error) {
	if g.Result == nil {
		message := ""
		if g.Err != nil {
			message = g.Err.Error()
		}
		return marshal(struct {
			Name  string `json:"name"`
			Error string `json:"error"`
		}{g.Label, message})
	}
	if post, ok := any(g.Result).(*Posterior); ok {
		return marshal(struct {
			Name string `json:"name"`
			posteriorJSON
		}{g.Label, newPosteriorJSON(*post)})
	}
	return marshalFitOf(g.Label, newFitJSON(*any(g.Result).(*Fit)))
}

func marshalFitOf(label string, fit fitJSON) ([]byte, error) {
	if fit.Method != "" {
		return marshal(struct {
			Name string `json:"name"`
			fitJSON
		}{label, fit})
	}
	return marshal(struct { // a file records no more than this
		Converged   bool            `json:"converged"`
		Diagnostics diagnostic.List `json:"diagnostics"`
		Name        string          `json:"name"`
		Variables   []Estimate      `json:"variables"`
		Warnings    []string        `json:"warnings"`
	}{fit.Converged, fit.Diagnostics, label, fit.Variables, fit.Warnings})
}
