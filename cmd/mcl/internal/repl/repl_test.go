package repl

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
)

// A host keeps its files and its output in memory. Its one command is sample.
type host struct {
	output strings.Builder
	files  map[string]string
	last   *mcl.Posterior
}

func (h *host) Print(result string) error {
	h.Note(strings.TrimSpace(result))
	return nil
}

func (h *host) Note(text string) { h.output.WriteString(text + "\n") }

func (h *host) Report(err error) { h.Note("error: " + err.Error()) }

func (*host) Complete([]string, string) []string { return []string{"--seed", "--chains"} }

func (*host) Bounded(ctx context.Context, work func(context.Context) error) error { return work(ctx) }

func (*host) Literal(a mcl.Array) string {
	if len(a.Shape) == 0 {
		return fmt.Sprint(a.Values[0])
	}
	return strings.ReplaceAll(fmt.Sprint(a.Values), " ", ", ")
}

func (h *host) ReadFile(name string) (string, error) {
	if text, ok := h.files[name]; ok {
		return text, nil
	}
	return "", fs.ErrNotExist
}

func (h *host) WriteFile(name, text string, _ ...string) error {
	h.files[name] = text
	return nil
}

func (*host) WriteDraws(context.Context, string, *Job) error { return fs.ErrPermission }

func (*host) Columns(context.Context, string, string) ([]Column, error) { return nil, nil }

func (*host) Bind(ctx context.Context, job *Job) (*mcl.Problem, error) {
	return job.Model.Bind(ctx, job.Data)
}

func (h *host) Run(ctx context.Context, _ []string, w *Workspace) error {
	job, err := w.Fresh()
	if err != nil {
		return err
	}
	job.Problem, err = h.Bind(ctx, job)
	if err == nil {
		job.Posterior, err = job.Problem.Sample(ctx, mcl.SampleOptions{Seed: w.Seed()})
		h.last = job.Posterior
	}
	return err
}

// typed returns a session that has run the lines.
func typed(t *testing.T, lines ...string) (*Session, *host) {
	t.Helper()
	h := &host{files: map[string]string{}}
	s := New(h, 1)
	if _, err := s.Script(t.Context(), strings.NewReader(strings.Join(lines, "\n"))); err != nil {
		t.Fatal(err)
	}
	return s, h
}

func TestStatementsFindTheirPlace(t *testing.T) {
	const mu = "mu ~ normal(0, 1)"
	for want, lines := range map[string][]string{
		"data { y = [1, 2] } prior { mu ~ normal(0, 1) } likelihood { y ~ normal(mu, 1) }": {
			"y = [1, 2]", "unused = 3", mu, "y ~ normal(mu, 1)",
		},
		"prior { mu ~ normal(0, 1) twice = 2 * mu }":                         {mu, "twice = 2 * mu"},
		"prior { mu ~ normal(0, 1) } predict { next = draw(normal(mu, 1)) }": {mu, "next = draw(normal(mu, 1))"},
		"fn f(m) = draw(normal(m, 1)) prior { mu ~ normal(0, 1) } predict { z = f(mu) }": {
			mu, "fn f(m) = draw(normal(m, 1))", "z = f(mu)",
		},
		"data { k = 2 } prior { mu ~ normal(sum([k for k in 1:3]) + k, 1) }": {
			"k = 2", "mu ~ normal(sum([k for k in 1:3]) + k, 1)",
		},
		"prior { a: real[2] ~ cauchy(0, 1) }": {
			"a: real[2] ~ normal(0, 1)", "a ~ cauchy(0, 1)",
		},
		"prior { s ~ exponential(1) mu ~ normal(0, s) }": {
			mu, "s ~ exponential(1)", "mu ~ normal(0, s)",
		},
		"fn half(x) = x / 2 prior { mu ~ normal(half(1), 1) }": {
			"fn half(x) = x / 2", "fn other(x) = x", "mu ~ normal(half(1), 1)",
		},
		"fn apply(f, x) = f(x) prior { mu ~ normal(apply(exp, 1), 1) }": {
			"fn f(x) = x", "fn apply(f, x) = f(x)", "mu ~ normal(apply(exp, 1), 1)",
		},
		"data { total = 1 for i in 1:3 { total = total + i } }": {
			"total = 1", "data for i in 1:3 { total = total + i }",
		},
		"data { k = [1, 2] if 1 { k[1] = 3 } }": {"k = [1, 2]", "data if 1 { k[1] = 3 }"},
		"predict { z ~ cauchy(0, 1) z += 1 }":   {"predict z ~ normal(0, 1)", "z += 1", "z ~ cauchy(0, 1)"},
		"predict { if 1 { z ~ normal(0, 1) } else { z ~ cauchy(0, 1) } w = 2 * z }": {
			"predict if 1 { z ~ normal(0, 1) } else { z ~ cauchy(0, 1) }", "w = 2 * z",
		},
		"prior { pi ~ beta(1, 1) odds = pi / (1 - pi) }": {"pi ~ beta(1, 1)", "odds = pi / (1 - pi)"},
		"prior { mu ~ normal(0, 1) # why }": {
			mu + " # why", "mu ~ normal(0, nowhere)",
		},
		"prior { mu ~ normal(0, 1) }": {mu, "drop mu", "undo"},
		"prior { b ~ normal(1, 2) }": {
			mu, "prior {", "b ~ normal(1,", "2)", "}",
		},
	} {
		_, h := typed(t, append(lines, "save m.mcl")...)
		if got := strings.Join(strings.Fields(h.files["m.mcl"]), " "); got != want {
			t.Errorf("%q gives\n%s\nwant\n%s\n%s", lines, got, want, &h.output)
		}
	}
}

func TestDrawsLastUntilTheModelChanges(t *testing.T) {
	for line, kept := range map[string]bool{
		"other = 2": true, "twice = 2 * mu": true, "fn g(x) = x": true, "infer chains = 8": true,
		"mu ~ nowhere(1)": true, "mu ~ cauchy(0, 1)\nundo": true,
		"y = 2": false, "mu ~ cauchy(0, 1)": false, "fn f(x) = -x": false, "reset": false,
		"mu ~ cauchy(0, 1)\ny = 2\nundo": false,
		"predict z ~ normal(mu, 1)":      true, "predict if 1 { z ~ normal(mu, 1) }": false,
	} {
		s, h := typed(t, "y = 1", "fn f(x) = x", "mu ~ normal(0, 1)", "y ~ normal(f(mu), 1)", "sample", line)
		if h.last == nil || (s.result != nil) != kept {
			t.Errorf("after %q the draws should be kept: %v\n%s", line, kept, &h.output)
		}
	}
}

func TestALongArrayReachesTheModel(t *testing.T) {
	_, h := typed(t, "y = (1:200000) / 200000", "mu ~ normal(0, 1)", "y ~ normal(mu, 1)", "sample", "save m.mcl")
	if h.last == nil || math.Abs(h.last.Mean("mu").Values[0]-0.5) > 0.001 {
		t.Fatalf("the mean of mu is not that of y:\n%s", &h.output)
	}
	if !strings.Contains(h.output.String(), "y would be lost") || len(h.files) > 0 {
		t.Errorf("a model was saved without its data:\n%s", &h.output)
	}
}

func TestCompletion(t *testing.T) {
	s, _ := typed(t, "theta ~ normal(0, 1)", "theory = 1")
	for text, want := range map[string][]string{
		"2 * the": {"theory", "theta"}, "und": {"undo"}, "1 + und": nil, "help und": {"undo"},
		"sample --s": {"--seed"}, "load repl_t": {"repl_test.go"}, `data "repl_t`: {"repl_test.go"},
	} {
		if _, got := s.complete(text); !slices.Equal(got, want) {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestSplitWords(t *testing.T) {
	got, err := splitWords(`a  "b c"d 'e"f' C:\g#h "" # comment`)
	if want := []string{"a", "b cd", `e"f`, `C:\g#h`, ""}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
	if _, err := splitWords(`"open`); err == nil {
		t.Error("an open quote is taken")
	}
}
