package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/repl"
	"github.com/mcl-lang/mcl/lang"
)

// A guest is a command that can work on what a session of the REPL holds, in place of files.
type guest interface {
	// hold takes what the command needs. It returns the model that decides the seed, if there is one.
	hold(w *repl.Workspace) (*modelFile, error)
}

var errNoDraws = errors.New("there are no draws: type sample")

// hold is for the commands that start from the model alone.
func (f *dataFlags) hold(w *repl.Workspace) (*modelFile, error) {
	if !w.HasModel {
		return nil, repl.ErrNoModel
	}
	return f.take(w.Fresh())
}

// take makes a command work on a model that is in no file.
func (f *dataFlags) take(job *repl.Job, err error) (*modelFile, error) {
	if err != nil {
		return nil, err
	}
	f.held = heldModel(job)
	for _, a := range f.Set {
		f.held.set[a.name] = a.expression
	}
	return f.held, nil
}

// hold lets the data block be checked before there is more.
func (k *checkCommand) hold(w *repl.Workspace) (*modelFile, error) { return k.take(w.Fresh()) }

func (r *reportCommand) hold(w *repl.Workspace) (*modelFile, error) {
	if !w.HasModel {
		return nil, repl.ErrNoModel
	}
	return r.take(w.Present())
}

func (p *plotCommand) hold(w *repl.Workspace) (*modelFile, error) {
	switch {
	case p.Kind == "contour":
		return nil, nil
	case !w.HasModel && p.Kind != "function":
		return nil, repl.ErrNoModel
	}
	read := append([]string{p.By, p.Observed, p.Errors, p.XErrors}, p.Names...)
	for _, x := range p.Over {
		read = append(read, x.Name)
	}
	return p.take(w.Present(read...))
}

func (p *predictCommand) hold(w *repl.Workspace) (*modelFile, error) {
	if !w.HasModel {
		return nil, repl.ErrNoModel
	}
	m, err := p.take(w.Present(p.By))
	if err == nil && m.post == nil && p.DrawsFrom == "" {
		return nil, errNoDraws
	}
	return m, err
}

func (s *summaryCommand) hold(w *repl.Workspace) (*modelFile, error) {
	s.Files = s.Files[1:]
	if len(s.Files) > 0 {
		return nil, nil
	}
	job, err := w.Present()
	if err != nil {
		return nil, err
	}
	if job.Posterior == nil {
		return nil, errNoDraws
	}
	s.held = heldModel(job)
	return nil, nil
}

// hold finds the models that are named, or else all that are stored. The present one joins those, or a lone one.
func (k *compareCommand) hold(w *repl.Workspace) (*modelFile, error) {
	names := k.Models[1:]
	addsPresent := len(names) < 2 && w.HasModel && !slices.Contains(names, repl.Present)
	if len(names) == 0 {
		for _, job := range w.Stored {
			names = append(names, job.Name)
		}
	}
	for _, name := range names {
		m, err := k.rival(w, name)
		if err != nil {
			return nil, err
		}
		k.rivals = append(k.rivals, m)
	}
	if addsPresent {
		present, err := k.rival(w, repl.Present)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(k.rivals, func(m *modelFile) bool { return m.source == present.source }) {
			k.rivals, names = append(k.rivals, present), append(names, repl.Present)
		}
	}
	if len(k.rivals) == 0 {
		return nil, repl.ErrNoModel
	}
	k.Models = names
	return k.rivals[0], nil
}

// rival returns the present model, a stored one, or a file. One that names no data gets the session's.
func (k *compareCommand) rival(w *repl.Workspace, name string) (*modelFile, error) {
	if isModel(name) {
		m, err := k.compileFile(name)
		if err == nil && m.dataFiles == nil {
			m.dataFiles = w.Files
		}
		return m, err
	}
	if name == repl.Present {
		if !w.HasModel {
			return nil, repl.ErrNoModel
		}
		job, err := w.Present()
		if err != nil {
			return nil, err
		}
		job.Name = name
		return heldModel(job), nil
	}
	known := []string{repl.Present}
	for _, job := range w.Stored {
		if job.Name == name {
			return heldModel(job), nil
		}
		known = append(known, job.Name)
	}
	return nil, lang.Errorf(nil, "no model is stored as %s", name).
		WithHelp("name a .mcl file, or one of: %s", strings.Join(known, ", "))
}

// heldName stands on a command line for the REPL's model.
const heldName = "model.mcl"

func heldModel(job *repl.Job) *modelFile {
	return &modelFile{
		Model: job.Model, name: cmp.Or(job.Name, heldName), source: job.Source, dataFiles: job.Files,
		set: mcl.Set{}, values: job.Data, job: job, problem: job.Problem, post: job.Posterior, fit: job.Fit,
	}
}
