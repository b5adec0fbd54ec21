package trace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A smallCase is one of the models in a file of testdata/cases. Lines of --- part them, and the data
// files that they name follow the last, as in a txtar archive. Comments say what must happen:
//
//	### PATTERN        this line gets an error that matches, as "message; help"; no other line gets any
//	#set NAME=EXPR     is passed to Bind
//	#saves TEXT        the saved elements, with the values of those that the data fixes
//	#notes PATTERN     matches the notes, joined by "; "
//	#at NAME=EXPR      gives a parameter's value, for
//	#likelihood EXPR   the log likelihood there, or for
//	#start             an attempt to start where every free coordinate is 0
type smallCase struct {
	name, text string
	files      []txtar.File
}

func smallCases(t testing.TB) (cases []smallCase) {
	paths, err := filepath.Glob("testdata/cases/*.txt")
	if err != nil || paths == nil {
		t.Fatal("no test data: ", err)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		archive, line := txtar.Parse(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))), 1
		for text := range strings.SplitSeq(string(archive.Comment), "\n---\n") {
			cases = append(cases, smallCase{fmt.Sprintf("%s:%d", filepath.Base(path), line), text, archive.Files})
			line += strings.Count(text, "\n") + 2
		}
	}
	return cases
}

func (c smallCase) directives(name string) (texts []string) {
	for line := range strings.Lines(c.text) {
		if text, ok := strings.CutPrefix(line, "#"+name); ok {
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return texts
}

func (c smallCase) bind(ctx context.Context, unroll bool) (*Trace, error) {
	m, err := Compile("model.mcl", c.text)
	if err != nil {
		return nil, err
	}
	m.unrollAll = unroll
	var sources []data.Source
	for _, f := range c.files {
		if slices.Contains(m.DataFiles(), f.Name) {
			sources = append(sources, data.File(f.Name, func() (io.ReadCloser, error) {
				return io.NopCloser(bytes.NewReader(f.Data)), nil
			}))
		}
	}
	set := map[string]string{}
	for _, setting := range c.directives("set") {
		name, text, _ := strings.Cut(setting, "=")
		set[name] = text
	}
	return m.Bind(ctx, sources, set)
}

func TestSmallCases(t *testing.T) {
	for _, c := range smallCases(t) {
		t.Run(c.name, func(t *testing.T) {
			for _, unroll := range []bool{false, true} {
				p, err := c.bind(t.Context(), unroll)
				if err == nil && c.directives("start") != nil {
					err = explainStart(p.Model)
				}
				c.checkErrors(t, err)
				if err == nil {
					c.checkModel(t, p.Model)
				}
				if t.Failed() {
					t.Fatalf("with unroll=%v in\n%s", unroll, c.text)
				}
			}
		})
	}
}

func explainStart(p *model.Model) error {
	space, err := density.NewSpace(p)
	if err != nil {
		return err
	}
	starts, err := space.Unsurveyed(nil)
	if err != nil {
		return err
	}
	return starts.NewTarget().(*density.Target).Explain(make([]float64, space.Dim()))
}

func (c smallCase) checkErrors(t *testing.T, err error) {
	var list lang.Errors
	if one := new(lang.Error); !errors.As(err, &list) && errors.As(err, &one) {
		list = lang.Errors{one}
	} else if list == nil && err != nil {
		t.Errorf("an error with no place: %v", err)
	}
	got := map[int]string{}
	for _, e := range list {
		line, _ := e.Span.Position()
		got[max(line, 1)] += e.Message + "; " + e.Help
	}
	for i, line := range strings.Split(c.text, "\n") {
		_, want, faulty := strings.Cut(line, "### ")
		if message, found := got[i+1]; found != faulty || !regexp.MustCompile(want).MatchString(message) {
			t.Errorf("line %d got %q", i+1, message)
		}
	}
}

func (c smallCase) checkModel(t *testing.T, p *model.Model) {
	var elements []string
	for _, s := range p.Saved {
		for i, name := range s.ElementNames() {
			if s.Value.IsConst() {
				name += fmt.Sprintf("=%.6g", s.Value.Floats()[i])
			}
			elements = append(elements, name)
		}
	}
	if got, want := strings.Join(elements, " "), c.directives("saves"); want != nil && got != strings.Join(want, " ") {
		t.Errorf("saves %s", got)
	}
	for _, want := range c.directives("notes") {
		if got := strings.Join(p.Notes, "; "); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("notes %s", got)
		}
	}
	evaluate := func(text string) model.Array {
		a, err := Eval(t.Context(), "directive", text, nil)
		if err != nil {
			t.Fatal(err)
		}
		return *a
	}
	point := model.Point{}
	for _, setting := range c.directives("at") {
		name, text, _ := strings.Cut(setting, "=")
		point[name] = evaluate(text)
	}
	for _, text := range c.directives("likelihood") {
		d, err := density.At(p, point)
		if want := evaluate(text).Values[0]; err != nil || !(math.Abs(d.LogLikelihood-want) < 1e-9) {
			t.Fatalf("log likelihood %v, want %v; %v", d.LogLikelihood, want, err)
		}
		if slices.ContainsFunc(d.Gradient, func(a model.Array) bool {
			return slices.ContainsFunc(a.Values, model.NotFinite)
		}) {
			t.Errorf("gradient %v", d.Gradient)
		}
		if _, err := density.NewSpace(p); err != nil {
			t.Error(err)
		}
	}
}

// No text may make Compile or Bind panic, and every error must print.
func FuzzBind(f *testing.F) {
	var files []txtar.File
	for _, c := range smallCases(f) {
		f.Add(regexp.MustCompile(`###.*|#(saves|notes|at|likelihood).*`).ReplaceAllString(c.text, ""))
		if !slices.ContainsFunc(files, func(file txtar.File) bool {
			return c.files != nil && file.Name == c.files[0].Name
		}) {
			files = append(files, c.files...)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := (smallCase{text: text, files: files}).bind(t.Context(), false); err != nil && err.Error() == "" {
			t.Error("an error with no text")
		}
	})
}
