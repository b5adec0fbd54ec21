package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/mcl-lang/mcl"
)

// A checkpointFile is created by its first write, so that a short run leaves the disk alone.
type checkpointFile struct {
	path       string
	file       *os.File
	stale      bool // an earlier run has left one, which is not taken up
	checkpoint *mcl.Checkpoint
	timeUp     time.Time // when --max-time ends the run, if ever
}

func (f *checkpointFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.file == nil {
		return 0, io.EOF
	}
	return f.file.ReadAt(p, offset)
}

func (f *checkpointFile) WriteAt(p []byte, offset int64) (n int, err error) {
	if f.file == nil {
		if f.file, err = os.OpenFile(f.path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
			return 0, cause(err)
		}
	}
	n, err = f.file.WriteAt(p, offset)
	return n, cause(err)
}

// openCheckpoint returns the checkpoint beside out, or nil if that is no regular file.
func (s *sampleCommand) openCheckpoint(c *console, out *output) (f *checkpointFile, err error) {
	if out == nil || out.path == "" {
		if s.Resume || s.CheckpointEvery > 0 {
			return nil, usagef("a checkpoint is kept beside --out, which must name a file")
		}
		return nil, nil
	}
	f = &checkpointFile{path: out.path + ".checkpoint"}
	switch _, err := os.Lstat(f.path); {
	case errors.Is(err, fs.ErrNotExist) || err != nil && !s.Resume:
	case s.Resume:
		if f.file, err = os.OpenFile(f.path, os.O_RDWR, 0); err != nil {
			return nil, readError(f.path, err)
		}
	default:
		f.stale = true
		c.warn("this run will replace " + f.path + ": to go on from it, press Ctrl-C and add --resume")
	}
	if f.checkpoint, err = mcl.OpenCheckpoint(f, time.Duration(s.CheckpointEvery)); err != nil {
		return nil, fmt.Errorf("cannot resume from %s: %w", f.path, err)
	}
	switch {
	case !s.Resume || s.Quiet:
	case f.checkpoint.Resumes():
		c.note("resuming from " + f.path)
	default:
		c.note("there is nothing to resume from in " + f.path + ", so the run starts from the beginning")
	}
	return f, nil
}

// close removes the file if the run is complete and its results are written. It returns outcome, the error that the command ends with.
func (f *checkpointFile) close(c *console, outcome error) error {
	if f == nil || f.file == nil && !f.stale {
		return outcome
	}
	if f.file != nil {
		_ = f.file.Close() // a record that is lost here is computed again
	}
	_, untrusted := errors.AsType[*untrustedError](outcome)
	switch {
	case (outcome == nil || untrusted) && (f.timeUp.IsZero() || time.Now().Before(f.timeUp)):
		if err := os.Remove(f.path); err != nil {
			c.warn(fmt.Sprintf("cannot remove %s: %v", f.path, cause(err)))
		}
	case errors.Is(outcome, mcl.ErrOtherRun):
		return fmt.Errorf("%s: %w\nLeave out --resume to start again", f.path, outcome)
	case f.file != nil:
		c.note("the same command with --resume goes on from " + f.path)
	}
	return outcome
}
