package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Present is what a comparison calls the model that is being built.
const Present = "present"

// store keeps the model under a name, with its data and any draws, for compare.
func (s *Session) store(ctx context.Context, words []string) error {
	name := words[0]
	if len(words) > 1 || !isVariableName(name) || name == Present {
		return fmt.Errorf("store takes one name, which is spelt as a variable is, and is not %s", Present)
	}
	if !s.hasModel() {
		return ErrNoModel
	}
	job, err := s.presentJob(ctx, nil)
	if err != nil {
		return err
	}
	if job.Problem == nil {
		job.Problem, err = s.host.Bind(ctx, job)
		if err != nil {
			return err
		}
	}
	job.Name = name
	if s.unstore(name) {
		s.host.Note("replaced the stored model " + name)
	}
	s.stored = append(s.stored, job)
	return nil
}

// ErrNoModel is for a command that needs one.
var ErrNoModel = errors.New("there is no model yet: type its statements, or load a file")

func (d *draft) hasModel() bool { return len(slices.Concat(d.blocks[priorBlock:inferBlock]...)) > 0 }

// unstore forgets a stored model, and reports whether there was one.
func (s *Session) unstore(name string) bool {
	before := len(s.stored)
	s.stored = slices.DeleteFunc(s.stored, func(job *Job) bool { return job.Name == name })
	return len(s.stored) < before
}

func (s *Session) storedNames() (names []string) {
	for _, job := range s.stored {
		names = append(names, job.Name)
	}
	return names
}
