package posterior

import (
	"context"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/await"
)

// Unjudged is the fault of draws that [Glance] had no time for.
func Unjudged() diagnostic.Diagnostic {
	return diagnostic.Fault(diagnostic.Unjudged, "sampling was stopped before its draws could be judged")
}

// Glance is [Summarize] for a run that may be stopped. Once ctx has ended it
// goes on for a moment, which is enough for a small run, and then returns nil.
func Glance(ctx context.Context, d *Draws, threads int) Summary {
	awaited, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	summary, _ := await.Result(ctx, func() (Summary, error) { return Summarize(awaited, d, threads) })
	return summary
}
