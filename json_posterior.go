package mcl

import (
	"cmp"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/posterior"
)

// MarshalJSON gives what mcl sample --json prints: the run and its summary, without the draws.
func (p Posterior) MarshalJSON() ([]byte, error) { return marshal(newPosteriorJSON(p)) }

// posteriorJSON is the result of sample and summary. What a file of draws does not record is null.
type posteriorJSON struct {
	Method      *string `json:"method"`
	Seed        *uint64 `json:"seed"`
	Chains      int     `json:"chains"`
	Warmup      *int    `json:"warmup"`
	Draws       int     `json:"draws"`
	Thin        *int    `json:"thin"`
	Gradients   *int    `json:"gradients"`
	Divergences int     `json:"divergences"`
	Acceptance  number  `json:"acceptance,omitempty"`
	LogEvidence *number `json:"log_evidence,omitempty"`
	EvidenceSE  *number `json:"log_evidence_se,omitempty"`
	ParetoK     *number `json:"pareto_k,omitempty"`
	Reason      string  `json:"reason,omitempty"`
	diagnostic.Report
	Variables posterior.Summary `json:"variables"`
}

func newPosteriorJSON(post Posterior) posteriorJSON {
	post.Draws = cmp.Or(post.Draws, &posterior.Draws{})
	result := posteriorJSON{
		Chains: len(post.Chains), Draws: post.Len(), Divergences: post.Divergences(),
		Acceptance:  number(post.Acceptance),
		LogEvidence: (*number)(post.LogEvidence), EvidenceSE: (*number)(post.LogEvidenceSE),
		ParetoK: (*number)(post.ParetoK), Reason: post.Reason,
		Report: post.Report(), Variables: list(post.Summary()),
	}
	if post.Method != "" {
		result.Method, result.Seed, result.Gradients = &post.Method, &post.Seed, &post.Gradients
		result.Warmup, result.Thin = &post.Warmup, &post.Thin
	}
	return result
}
