package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/infer"
)

// A checkpointKeeper looks after the checkpoints beside a run's output. It changes and
// removes only those of that very run, and takes up an earlier one only when asked to resume.
type checkpointKeeper struct {
	console *console
	out     string
	resume  bool
	quiet   bool

	// earlier holds what there is to resume from. Once the run has chosen, it holds the rest of that run's own.
	earlier []*earlierCheckpoint
	own     *checkpointFile // nil until the run has chosen
}

// newCheckpointKeeper returns nil if out is no regular file.
func (s *sampleCommand) newCheckpointKeeper(c *console, out *output) (*checkpointKeeper, error) {
	if out == nil || out.path == "" {
		if s.Resume || s.CheckpointEvery > 0 {
			return nil, usagef("a checkpoint is kept beside --out, which must name a file")
		}
		return nil, nil
	}
	k := &checkpointKeeper{console: c, out: out.path, resume: s.Resume, quiet: s.Quiet}
	for _, path := range checkpointsBeside(out.path) {
		if !s.Resume {
			c.note(path + " is another run's checkpoint, and is left as it is: --resume would go on from it")
		} else if e := openEarlier(c.disk, path); e != nil {
			k.earlier = append(k.earlier, e)
		}
	}
	return k, nil
}

// earlierSeed returns the seed of the latest run that there is to resume, or nil.
func (k *checkpointKeeper) earlierSeed() *uint64 {
	for _, e := range k.earlier {
		if e.fault == nil {
			return &e.stamp.Seed
		}
	}
	return nil
}

// choose returns the store for a run.
func (k *checkpointKeeper) choose(run infer.Stamp) (infer.Store, error) {
	isOthers := func(e *earlierCheckpoint) bool { return e.fault != nil || !e.stamp.SameJob(run) }
	if len(k.earlier) > 0 && !slices.ContainsFunc(k.earlier, func(e *earlierCheckpoint) bool { return !isOthers(e) }) {
		return nil, k.refusal(run)
	}
	for _, e := range k.earlier {
		if isOthers(e) {
			e.close()
		}
	}
	k.earlier = slices.DeleteFunc(k.earlier, isOthers)
	if i := slices.IndexFunc(k.earlier, func(e *earlierCheckpoint) bool { return e.stamp.Admits(run) == nil }); i >= 0 {
		k.own = &k.earlier[i].checkpointFile
		k.earlier = slices.Delete(k.earlier, i, i+1)
		k.note("resuming from " + k.own.path)
		return k.own, nil
	}
	k.own = &checkpointFile{disk: k.console.disk, path: k.out + checkpointEnding}
	switch {
	case len(k.earlier) > 0:
		// Other rounding leads the chains elsewhere, so the journal would not fit their course.
		k.console.note(fmt.Sprintf(
			"%s was computed with %s, and this processor uses %s, so the run starts from the beginning",
			k.earlier[0].path, k.earlier[0].stamp.Processor, run.Processor))
	case k.resume:
		k.note("there is nothing to resume from in " + k.own.path + ", so the run starts from the beginning")
	}
	return k.own, nil
}

func (k *checkpointKeeper) note(text string) {
	if !k.quiet {
		k.console.note(text)
	}
}

// refusal says why a run can go on from none of the earlier checkpoints.
func (k *checkpointKeeper) refusal(run infer.Stamp) error {
	var reasons []string
	for _, e := range k.earlier {
		reason := e.fault
		if reason == nil {
			reason = e.stamp.Admits(run)
		}
		reasons = append(reasons, fmt.Sprintf("cannot resume from %s: %v", e.path, reason))
	}
	return errors.New(strings.Join(reasons, "\n") + "\n" + startAgain)
}

const startAgain = "Leave out --resume to start again. The checkpoint is left as it is"

// close removes the run's checkpoints if they are spent, as they are once its whole result is written.
// It returns outcome, the error that the command ends with.
func (k *checkpointKeeper) close(spent bool, outcome error) error {
	if k == nil {
		return outcome
	}
	files := []*checkpointFile{}
	for _, e := range k.earlier {
		files = append(files, &e.checkpointFile)
	}
	written := k.own != nil && k.own.file != nil
	if written {
		files = append(files, k.own)
	}
	for _, f := range files {
		f.close()
		if spent && k.own != nil {
			if err := k.console.disk.remove(f.path); err != nil {
				k.console.warn(fmt.Sprintf("cannot remove %s: %v", f.path, cause(err)))
			}
		}
	}
	switch {
	case written && errors.Is(outcome, infer.ErrOtherRun):
		return fmt.Errorf("cannot resume from %s: %w\n%s", k.own.path, outcome, startAgain)
	case written && !spent:
		k.console.note("the same command with --resume goes on from " + k.own.path)
	}
	return outcome
}
