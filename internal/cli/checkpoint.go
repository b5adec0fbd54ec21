package cli

import (
	"cmp"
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
func (s *savingFlags) openCheckpoint(c *console, out *output) (f *checkpointFile, err error) {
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

// longOptions returns the options of a run with its shard, the values to save, and any checkpoint beside out.
func (s *sampleCommand) longOptions(c *console, m *modelFile, out *output) (o mcl.SampleOptions, f *checkpointFile, err error) {
	if s.Shard.N > 0 {
		preset := m.Defaults()
		if s.Seed == nil && preset.Seed == 0 {
			return o, nil, usagef("--shard needs --seed, so that each part has random streams of its own")
		}
		if s.By == "" && s.Draws == 0 && (preset.Draws == 0 || s.ESS > 0) {
			return o, nil, usagef("--shard needs --draws, so that all parts are equally long")
		}
	}
	if f, err = s.openCheckpoint(c, out); err != nil {
		return o, nil, err
	}
	resumes := f != nil && f.checkpoint.Resumes()
	if resumes && s.Seed == nil && m.Defaults().Seed == 0 {
		s.Seed = new(f.checkpoint.Seed)
	}
	if s.Resume && !s.Quiet {
		if resumes {
			c.note("resuming from " + f.path)
		} else {
			c.note("there is nothing to resume from in " + f.path + ", so the run starts from the beginning")
		}
	}
	o, err = s.options(c, m)
	if o.Save = s.Save; s.By == "" {
		o.Shard = mcl.Shard(s.Shard)
	}
	if f != nil {
		o.Checkpoint, f.checkpoint.Seed = f.checkpoint, o.Seed
		if limit := cmp.Or(o.MaxTime, m.Defaults().MaxTime); limit > 0 && s.By == "" {
			f.timeUp = time.Now().Add(limit)
		}
	}
	return o, f, err
}
