package cli

import (
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/repl"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// modelFlags is for commands that take one model.
type modelFlags struct {
	Model string `arg:"" help:"The model file."`
	dataFlags
}

// dataFlags says where a model's data comes from.
type dataFlags struct {
	Data []string     `sep:"none" placeholder:"FILE" help:"A table or JSON file, in place of those that the model names. May be repeated."`
	Set  []assignment `sep:"none" placeholder:"NAME=EXPR" help:"Give a name of the data block this value, or hold a parameter at it. May be repeated."`
	memoryFlag

	held *modelFile // the REPL's model, in place of a file
}

// An assignment is NAME=EXPR.
type assignment struct{ name, expression string }

// The name may be that of an element, whose label may hold an equals sign.
var assignmentForm = regexp.MustCompile(`(?s)^\s*([^\s=\[][^=\[]*?(?:\[.*?\])?)\s*=\s*(\S.*?)\s*$`)

func (a *assignment) UnmarshalText(text []byte) error {
	parts := assignmentForm.FindStringSubmatch(string(text))
	if parts == nil {
		return fmt.Errorf("expected NAME=EXPR, but got %q", text)
	}
	*a = assignment{parts[1], parts[2]}
	return nil
}

// A modelFile is a compiled model, with the data that the command line gives it.
type modelFile struct {
	*mcl.Model
	name, source string
	dataFiles    []string
	set          mcl.Set
	// These are from the REPL.
	values mcl.Data
	job    *repl.Job
	// These are set by binding, sampling and fitting, and the REPL keeps them from one command to the next.
	problem *mcl.Problem
	post    *mcl.Posterior
	fit     *mcl.Fit
}

// info says what the model's names refer to.
func (m *modelFile) info() (*lang.Info, error) {
	file, err := lang.Parse(m.name, m.source)
	if err != nil {
		return nil, err
	}
	return lang.Check(file, stdlib.Names{})
}

// compile reads and checks the model.
func (f *modelFlags) compile() (*modelFile, error) { return f.compileFile(f.Model) }

// compileFile reads and checks the named model. It reads no data yet.
func (f *dataFlags) compileFile(name string) (*modelFile, error) {
	if f.held != nil {
		return f.held, nil
	}
	source, err := readSource(name)
	if err != nil {
		return nil, err
	}
	model, err := mcl.Compile(name, source)
	if err != nil {
		return nil, err
	}
	m := &modelFile{Model: model, name: name, source: source, dataFiles: f.Data, set: mcl.Set{}}
	if len(f.Data) == 0 {
		for _, file := range model.DataFiles() {
			if !filepath.IsAbs(file) {
				file = filepath.Join(filepath.Dir(name), file)
			}
			m.dataFiles = append(m.dataFiles, file)
		}
	}
	for _, a := range f.Set {
		m.set[a.name] = a.expression
	}
	return m, nil
}

// inputs lists the model's files and the given ones: all that an output may not replace.
func (m *modelFile) inputs(more ...string) []string {
	return append(append([]string{m.name}, m.dataFiles...), more...)
}

// sources returns the data files and the values of --set.
func (m *modelFile) sources() []mcl.Source {
	sources := []mcl.Source{m.set}
	if len(m.values) > 0 {
		sources = append(sources, m.values)
	}
	for _, name := range m.dataFiles {
		sources = append(sources, fileSource(name))
	}
	return sources
}

// bind reads the data, and tells the user of missing values and dropped rows.
func (m *modelFile) bind(c *console) (*mcl.Problem, error) {
	if m.problem != nil {
		return m.problem, nil
	}
	problem, err := m.Bind(c.ctx, m.sources()...)
	if err != nil {
		return nil, err
	}
	c.note(problem.Notes()...)
	m.problem = problem
	return problem, nil
}

// load compiles the model and binds its data.
func (f *modelFlags) load(c *console) (*mcl.Problem, error) {
	m, err := f.compile()
	if err != nil {
		return nil, err
	}
	return m.bind(c)
}
