package cli

import (
	"fmt"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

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
	verdictJSON
	Variables posterior.Summary `json:"variables"`
}

// formatPosterior returns the summary as a table or as JSON.
func formatPosterior(post *mcl.Posterior, asJSON bool) (string, error) {
	if !asJSON {
		return post.Table(), nil
	}
	return encodeJSON(newPosteriorJSON(post))
}

func newPosteriorJSON(post *mcl.Posterior) posteriorJSON {
	result := posteriorJSON{
		Chains: len(post.Chains), Draws: post.Len(), Divergences: post.Divergences(),
		Acceptance:  number(post.Acceptance),
		LogEvidence: (*number)(post.LogEvidence), EvidenceSE: (*number)(post.LogEvidenceSE),
		ParetoK: (*number)(post.ParetoK), Reason: post.Reason,
		verdictJSON: newVerdictJSON(post.Verdict), Variables: list(post.Summary()),
	}
	if post.Method != "" {
		result.Method, result.Seed, result.Gradients = &post.Method, &post.Seed, &post.Gradients
		result.Warmup, result.Thin = &post.Warmup, &post.Thin
	}
	return result
}

// showPosterior prints the text from [formatPosterior], then the warnings and the verdict.
// It returns outcome, the error that came with the draws, for the command to end with.
func (c *console) showPosterior(text string, post *mcl.Posterior, outcome error, quiet bool) error {
	if err := c.print(text); err != nil {
		return err
	}
	if !quiet {
		c.note(post.Notes...)
	}
	outcome = c.verdict(post.Verdict, outcome)
	if !quiet {
		run := counted(len(post.Chains), "chain") + " of " + counted(post.Len(), "draw")
		if post.Method != "" {
			run += fmt.Sprintf(" by %s, seed %d", post.Method, post.Seed)
		}
		if outcome == nil {
			c.say(green, "converged:", run)
		} else {
			c.say(plain, "", run)
		}
	}
	return outcome
}
