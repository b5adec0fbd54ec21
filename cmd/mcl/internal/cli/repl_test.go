package cli

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/cmd/mcl/internal/repl"
)

// documentedSession returns what the manual's session types, and what it shows in reply.
func documentedSession(t testing.TB) (typed, shown string) {
	return sessionAfter(t, "```\n$ mcl repl --seed 1\n")
}

// manualAfter returns the rest of the manual's example that has the given start.
func manualAfter(t testing.TB, start string) string {
	manual, err := os.ReadFile("../../../../docs/repl.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(manual), start)
	rest, _, _ = strings.Cut(rest, "```")
	return rest
}

func sessionAfter(t testing.TB, start string) (typed, shown string) {
	for line := range strings.Lines(manualAfter(t, start)) {
		if input, ok := strings.CutPrefix(line, "mcl> "); ok {
			typed += input
		} else {
			shown += line
		}
	}
	return typed, shown
}

func TestTheManualsSession(t *testing.T) {
	typed, shown := documentedSession(t)
	session := exec.Command("mcl", "repl", "--seed", "1")
	session.Dir, session.Stdin = t.TempDir(), strings.NewReader(typed)
	output, err := session.CombinedOutput()
	if err != nil || typed == "" {
		t.Fatalf("%v\n%s", err, output)
	}
	// Draws differ between machines, so a summary need only be close, and pictures are passed over.
	varying := regexp.MustCompile(
		`(?m)^[ ▁-█─┬−0-9.]*[▁-█─][ ▁-█─┬]*\n(?: [ −0-9.]*\n)?|^(name|converged:) .*\n|(\d\.\d{9})\d+`)
	got, want := varying.ReplaceAllString(string(output), "$2"), varying.ReplaceAllString(shown, "$2")
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	if len(gotLines) != len(wantLines) {
		t.Fatalf("got\n%s\nbut the manual shows\n%s", got, want)
	}
	row, probability := regexp.MustCompile(`^(.*?\S)((?: +-?[\d.]+){5}) .*[▁-█]$`),
		regexp.MustCompile(`^(P\(.*) = ([\d.]+) ±`)
	for i, line := range wantLines {
		agree := gotLines[i] == line
		if a, b := row.FindStringSubmatch(gotLines[i]), row.FindStringSubmatch(line); a != nil && b != nil {
			agree = rowsAgree(append(a[1:2:2], strings.Fields(a[2])...), append(b[1:2:2], strings.Fields(b[2])...),
				summaryTolerance)
		} else if a, b := probability.FindStringSubmatch(gotLines[i]),
			probability.FindStringSubmatch(line); a != nil && b != nil {
			x, errX := strconv.ParseFloat(a[2], 64)
			y, errY := strconv.ParseFloat(b[2], 64)
			agree = a[1] == b[1] && errX == nil && errY == nil && math.Abs(x-y) < 0.06
		}
		if !agree {
			t.Errorf("got %q, but the manual shows %q", gotLines[i], line)
		}
	}
}

func TestTheManualsTable(t *testing.T) {
	const start = "$ mcl repl\n"
	table, _, _ := strings.Cut(manualAfter(t, "$ cat plants.csv\n"), start)
	typed, shown := sessionAfter(t, start)
	session := exec.Command("mcl", "repl")
	session.Dir, session.Stdin = t.TempDir(), strings.NewReader(typed)
	if err := os.WriteFile(filepath.Join(session.Dir, "plants.csv"), []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := session.CombinedOutput()
	if err != nil || typed == "" || string(output) != shown {
		t.Errorf("got (%v)\n%s\nbut the manual shows\n%s", err, output, shown)
	}
}

// BenchmarkLine times one line of a session that has 10,000 variables, 100 functions and draws of eight schools.
func BenchmarkLine(b *testing.B) {
	typed, _ := documentedSession(b)
	b.Chdir(b.TempDir())
	sink, err := os.Create(filepath.Join(b.TempDir(), "output"))
	if err != nil {
		b.Fatal(err)
	}
	defer closeInput(sink)
	session := repl.New(replHost{c: &console{ctx: b.Context(), disk: newDisk(), stdout: sink, stderr: sink}}, 1)
	enter := func(b *testing.B, line string) {
		if err := session.Enter(b.Context(), line); err != nil {
			b.Fatal(err)
		}
	}
	for line := range strings.Lines(typed + "sample") {
		enter(b, line)
	}
	var definitions strings.Builder
	for i := range 100 {
		fmt.Fprintf(&definitions, "fn f%d(x) = x + %[1]d\n", i)
	}
	enter(b, definitions.String())
	for i := range 10_000 {
		enter(b, fmt.Sprintf("x%d = draw(normal(0, 1), 10)", i))
	}
	for _, line := range [][2]string{
		{"calculate", "sum(f7(x5)) / 3"}, {"assign", "x5 = x6 + 1"},
		{"probability", "theta[1] > theta[2]"}, {"histogram", "hist tau"}, {"redefine", "mu ~ normal(0, 10)"},
	} {
		b.Run(line[0], func(b *testing.B) {
			for b.Loop() {
				enter(b, line[1])
			}
		})
	}
}
