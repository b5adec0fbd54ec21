package cli

import (
	"fmt"

	"github.com/mcl-lang/mcl"
)

// formatPosterior returns the summary as a table or as JSON.
func formatPosterior(post *mcl.Posterior, asJSON bool) (string, error) {
	if !asJSON {
		return post.Table(), nil
	}
	return encodeJSON(post)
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
