package infer

import (
	"errors"
	"fmt"

	"github.com/mcl-lang/mcl/internal/vec"
	"github.com/mcl-lang/mcl/internal/version"
)

// A Stamp heads a checkpoint, and says which run can go on from it.
type Stamp struct {
	// Version is that of mcl. Processor names the vector instructions, which decide how numbers are rounded.
	Version, Processor string
	// Run is a fingerprint of the model, the data and the options. Seed is that of the [Checkpoint].
	Run, Seed uint64
}

// ErrOtherRun matches the error for a checkpoint that a run cannot go on from.
var ErrOtherRun = errors.New("the checkpoint is that of another run")

var (
	errOtherFormat = fmt.Errorf("%w: it is from another version of mcl, or is no checkpoint", ErrOtherRun)
	errOtherCourse = fmt.Errorf("%w: the model, data, options and version of mcl must be the same", ErrOtherRun)
)

func newStamp(run, seed uint64) Stamp {
	return Stamp{Version: version.String(), Processor: vec.InstructionSet(), Run: run, Seed: seed}
}

// ReadStamp returns the stamp in a store, or the zero value if none has been written yet.
func ReadStamp(store Store) (Stamp, error) {
	records := recordLog{store: store}
	return records.readStamp()
}

// SameJob reports whether two stamps differ in nothing but their processors.
func (s Stamp) SameJob(other Stamp) bool { return s.Version == other.Version && s.Run == other.Run }

// Admits returns nil if the given run can go on from a checkpoint with this stamp, and otherwise the reason.
func (s Stamp) Admits(run Stamp) error {
	switch {
	case s.Version != run.Version:
		return fmt.Errorf("%w: it is from version %s of mcl, and this is %s", ErrOtherRun, s.Version, run.Version)
	case s.Run != run.Run:
		return fmt.Errorf("%w, with seed %d: the model, data, seed and options must be the same", ErrOtherRun, s.Seed)
	case s.Processor != run.Processor:
		return fmt.Errorf("%w: it was computed with %s, and this processor uses %s",
			ErrOtherRun, s.Processor, run.Processor)
	}
	return nil
}

func (s *Stamp) code(x *codec) {
	x.text(&s.Version)
	x.text(&s.Processor)
	x.word(&s.Run)
	x.word(&s.Seed)
}
