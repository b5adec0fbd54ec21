package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/formats"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// load is Load, and shows the columns of any data.
func (s *Session) load(ctx context.Context, files []string) error {
	if err := s.Load(ctx, files); err != nil {
		return err
	}
	return s.ShowColumns()
}

// Load takes a model from a file in place of the draft, and any other files as its data.
func (s *Session) Load(ctx context.Context, files []string) error {
	next, data := s.draft, []string(nil)
	for _, name := range files {
		if isModelFile(name) {
			var err error
			next, err = s.readModel(name)
			if err != nil {
				return err
			}
			s.settings = nil
		} else if _, err := os.Stat(formats.Path(name)); err != nil {
			return fmt.Errorf("cannot read %s: %w", name, errors.Unwrap(err))
		} else {
			data = append(data, filepath.Clean(name))
		}
	}
	if data != nil {
		var err error
		next.files = data
		next.columns, err = s.readColumns(ctx, next)
		if err != nil {
			return err
		}
	}
	s.adopt(next, nil)
	return nil
}

func isModelFile(name string) bool { return strings.EqualFold(filepath.Ext(name), ".mcl") }

// readModel returns a file as a draft, with those of the session's functions that do not get in its way.
func (s *Session) readModel(name string) (draft, error) {
	text, err := s.host.ReadFile(name)
	if err != nil {
		return draft{}, err
	}
	if _, err := mcl.Compile(name, text); err != nil {
		return draft{}, errors.New(err.Error()) // more lines at the prompt cannot complete a file
	}
	file, _ := lang.Parse(name, text) // it has just been compiled
	d, _ := readDraft(file, filepath.Dir(name))
	for _, f := range s.funcs {
		if _, taken := d.function(f.name); !taken && stdlib.Lookup(f.name) == nil {
			f.standing = false
			d.funcs = append(d.funcs, f)
		}
	}
	return d, nil
}

// save writes the model or its draws, as the name of the file says.
func (s *Session) save(ctx context.Context, files []string) error {
	isTable := slices.Contains([]string{".csv", ".gz", ".parquet"}, strings.ToLower(filepath.Ext(files[0])))
	switch {
	case len(files) > 1 || !isTable && !isModelFile(files[0]):
		return errors.New("save takes one file, whose name ends in .mcl for the model, " +
			"or in .csv, .gz or .parquet for the draws")
	case !isTable:
		return s.saveModel(ctx, files[0])
	}
	job, err := s.presentJob(ctx, nil)
	if err != nil {
		return err
	}
	return s.host.WriteDraws(ctx, files[0], job)
}

// saveModel writes the model, with the settings of the last sample or fit in its infer block.
func (s *Session) saveModel(ctx context.Context, file string) error {
	d := s.draft
	if s.settings != nil {
		d.blocks[inferBlock] = edited(d.blocks[inferBlock], s.settings)
	}
	d.files = relativeTo(filepath.Dir(file), d.files)
	source, apart, err := s.source(ctx, d)
	if err != nil {
		return err
	}
	if len(apart) > 0 {
		return fmt.Errorf("%s would be lost, as a model file holds no array of more than %d numbers: "+
			"load such data from a file", strings.Join(slices.Sorted(maps.Keys(apart)), " and "), mostInline)
	}
	if _, err := mcl.Compile(file, source); err != nil {
		s.noteFault(err)
	}
	return s.host.WriteFile(file, source, s.files...)
}

// edited returns a copy of an infer block with the change made.
func edited(block []piece, edit *settings.Edit) []piece {
	block = slices.DeleteFunc(slices.Clone(block), func(p piece) bool { return slices.Contains(edit.Drop, p.name) })
	for _, line := range edit.Lines {
		name, _ := firstWord(line)
		block, _ = put(block, piece{code: line, name: name})
	}
	return block
}

// relativeTo rewrites relative paths to start from dir. One that cannot, being on another drive, becomes absolute.
func relativeTo(dir string, paths []string) (moved []string) {
	dir, _ = filepath.Abs(dir) // without a working directory, no relative path means anything
	for _, path := range paths {
		if whole, err := filepath.Abs(path); err == nil && !filepath.IsAbs(path) {
			relative, _ := filepath.Rel(dir, whole)
			path = cmp.Or(relative, whole)
		}
		moved = append(moved, path)
	}
	return moved
}
