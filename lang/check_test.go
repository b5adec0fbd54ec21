package lang_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/lang"
)

type library []string

func (l library) Has(name string) bool { return slices.Contains(l, name) }
func (l library) Names() []string      { return l }

func (l library) FunctionArguments(name string) int {
	if name == "grad" || name == "ode" {
		return 1
	}
	return 0
}

func builtins() library {
	return strings.Fields(
		"normal half_normal exponential beta bernoulli poisson logpdf exp log sin sum mean sd zeros missing grad ode")
}

func checkModel(text string) error {
	f, err := lang.Parse("model.mcl", text)
	if err != nil {
		return err
	}
	_, err = lang.Check(f, builtins())
	return err
}

func checkScript(text string) error {
	s, err := lang.ParseScript("script.mcl", text)
	if err != nil {
		return err
	}
	_, err = lang.CheckScript(s, builtins())
	return err
}

// A chunk is one of the small programs in a file of testdata, where lines of --- part them.
type chunk struct {
	file, text string
	offset     int // how many lines come before it
}

func chunks(t testing.TB) []chunk {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no test data: ", err)
	}
	var all []chunk
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		offset := 0
		for text := range strings.SplitSeq(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n---\n") {
			all = append(all, chunk{file, text, offset})
			offset += strings.Count(text, "\n") + 2
		}
	}
	return all
}

// A line that ends with ### and a pattern must get one error that matches, as "message; help".
// Every other line must get none.
func TestMessages(t *testing.T) {
	for _, c := range chunks(t) {
		check := checkModel
		if strings.Contains(c.file, "script") {
			check = checkScript
		}
		got := map[int][]string{}
		for _, e := range list(check(c.text)) {
			line, _ := e.Span.Position()
			got[line] = append(got[line], e.Message+"; "+e.Help)
		}
		for i, line := range strings.Split(c.text, "\n") {
			_, want, faulty := strings.Cut(line, "### ")
			found := got[i+1]
			if faulty && (len(found) != 1 || !regexp.MustCompile(want).MatchString(found[0])) ||
				!faulty && found != nil {
				t.Errorf("%s:%d: got %q, want %q", c.file, c.offset+i+1, found, want)
			}
		}
	}
}

func list(err error) lang.Errors {
	if errs, ok := errors.AsType[lang.Errors](err); ok {
		return errs
	} else if e, ok := errors.AsType[*lang.Error](err); ok {
		return lang.Errors{e}
	}
	return nil
}

func TestCheckStopsAtTenErrors(t *testing.T) {
	if errs := list(checkModel("prior {\n" + strings.Repeat("x = nope(1)\n", 50) + "}")); len(errs) != 10 {
		t.Errorf("got %d errors, want 10", len(errs))
	}
}
