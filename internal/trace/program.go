// Package trace turns a model's text and its data into a typed model.
//
// [Compile] checks the text, and [Program.Bind] walks its tree once with the data. Whatever depends on data alone
// is computed on the way, and the rest becomes graphs. A use that needs other graphs, such as one that draws where
// the model scores, gets them from [Trace.Again], which walks the same tree under a [Handler].
package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Program is a checked model file. It is immutable.
type Program struct {
	*outline
	unrollAll bool // for tests, whose oracle is the unrolled model
}

// Compile parses and checks a model, which may call the extra entries beside those of the library.
func Compile(name, text string, extra ...*stdlib.Entry) (*Program, error) {
	file, err := lang.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return newProgram(file, stdlib.Names{Extra: extra})
}

func newProgram(file *lang.File, library stdlib.Names) (*Program, error) {
	info, err := lang.Check(file, library)
	if err != nil {
		return nil, err
	}
	return &Program{outline: newOutline(file, info, library)}, nil
}

// With returns the program with other definitions of the functions that it was compiled with.
func (p *Program) With(extra []*stdlib.Entry) *Program {
	o := *p.outline
	o.library = stdlib.Names{Extra: extra}
	return &Program{outline: &o, unrollAll: p.unrollAll}
}

// Prior returns the data and prior blocks as a program of their own.
func (p *Program) Prior() *Program {
	file := *p.file
	file.Likelihood, file.Predict, file.Proposal, file.Infer = nil, nil, nil, nil
	return &Program{outline: newOutline(&file, p.info, p.library)} // no block reads those below it
}

// Predicting returns the program with further statements at the end of its predict block.
// The name is what errors call them.
func (p *Program) Predicting(name, statements string) (*Program, error) {
	script, err := lang.ParseScript(name, statements)
	if err != nil {
		return nil, err
	}
	return p.withScript(script)
}

func (p *Program) withScript(script *lang.Script) (*Program, error) {
	file := *p.file
	file.Funcs = slices.Concat(file.Funcs, script.Funcs)
	file.Predict = &lang.Block{Body: slices.Concat(file.Predict.Statements(), script.Body)}
	return newProgram(&file, p.library)
}

// Name returns what errors call the file.
func (p *Program) Name() string { return p.file.Source.Name }

// DataFiles returns the files that the model names as its default data.
func (p *Program) DataFiles() (files []string) {
	names := slices.Clone(p.file.DataFiles)
	for _, d := range p.declarations {
		if d.In != nil {
			names = append(names, d.In)
		}
	}
	for _, name := range names {
		isListed := func(file string) bool { return file == name.Value || baseName(file) == name.Value }
		if !slices.ContainsFunc(files, isListed) {
			files = append(files, name.Value)
		}
	}
	return files
}
