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
	"time"

	"github.com/mcl-lang/mcl/internal/repl"
)

// documentedSession returns what the manual's session types, and what it shows in reply.
func documentedSession(t testing.TB) (typed, shown string) {
	manual, err := os.ReadFile("../../docs/repl.md")
	if err != nil {
		t.Fatal(err)
	}
	_, session, _ := strings.Cut(string(manual), "```\n$ mcl repl --seed 1\n")
	session, _, _ = strings.Cut(session, "```")
	for line := range strings.Lines(session) {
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
	varying := regexp.MustCompile(`(?m)^[ ▁-█─┬−0-9.]*[▁-█─][ ▁-█─┬]*\n(?: [ −0-9.]*\n)?|^(name|converged:) .*\n|(\d\.\d{9})\d+`)
	got, want := varying.ReplaceAllString(string(output), "$2"), varying.ReplaceAllString(shown, "$2")
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	if len(gotLines) != len(wantLines) {
		t.Fatalf("got\n%s\nbut the manual shows\n%s", got, want)
	}
	row, probability := regexp.MustCompile(`^(.*?\S)((?: +-?[\d.]+){5}) .*[▁-█]$`), regexp.MustCompile(`^(P\(.*) = ([\d.]+) ±`)
	for i, line := range wantLines {
		agree := gotLines[i] == line
		if a, b := row.FindStringSubmatch(gotLines[i]), row.FindStringSubmatch(line); a != nil && b != nil {
			agree = rowsAgree(append(a[1:2:2], strings.Fields(a[2])...), append(b[1:2:2], strings.Fields(b[2])...))
		} else if a, b := probability.FindStringSubmatch(gotLines[i]), probability.FindStringSubmatch(line); a != nil && b != nil {
			x, errX := strconv.ParseFloat(a[2], 64)
			y, errY := strconv.ParseFloat(b[2], 64)
			agree = a[1] == b[1] && errX == nil && errY == nil && math.Abs(x-y) < 0.06
		}
		if !agree {
			t.Errorf("got %q, but the manual shows %q", gotLines[i], line)
		}
	}
}

func TestASessionOnATerminal(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not installed")
	}
	dir := t.TempDir()
	tmux := func(args ...string) string {
		command := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", "socket"}, args...)...)
		command.Dir = dir
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("tmux %q: %v\n%s", args, err, output)
		}
		return string(output)
	}
	await := func(pattern string) {
		t.Helper()
		screen := ""
		for range 2000 {
			if screen = strings.TrimSpace(tmux("capture-pane", "-p")); regexp.MustCompile(pattern).MatchString(screen) {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		t.Fatalf("the screen does not match %s:\n%s", pattern, screen)
	}
	press := func(pattern string, keys ...string) {
		t.Helper()
		tmux(append([]string{"send-keys"}, keys...)...)
		await(pattern)
	}
	tmux("new-session", "-d", "-x", "120", "-y", "100", "-c", dir, "export MCL_HISTORY=history; mcl; echo status $?; mcl; read never")
	defer tmux("kill-server")
	await(`mcl>$`)

	press(`sqrt\(16\)\n4\nmcl>$`, "sqr", "Tab", "(16)", "Enter")
	press(`sqrt\(16\) \+ 1\n5\nmcl>$`, "Up", " + 1", "Enter")
	press(`half_cauchy  half_normal.*\nmcl> half_$`, "half", "Tab", "Tab")
	press(`half_\nmcl>$`, "C-c")
	press(`load history$`, "loa", "Tab", " hi", "Tab")
	press(`\.\.\.>$`, "C-u", "[1,", "Enter")
	press(`\.\.\.>\nmcl>$`, "C-c")

	tmux("set-buffer", "y = [1, 2]\nprior {\n\tmu ~ normal(0, 1)\n}\ny ~ normal(mu, 1)\n")
	tmux("paste-buffer", "-p")
	await(`added to the likelihood block\nmcl>$`)
	press(`sampling.* [1-9]\d+\S*$`, "sample --meth", "Tab", " nuts --thin 100 --draws 100000", "Enter")
	press(`interrupted\nmcl>$`, "C-c")
	press(`P\(mu < 100\) = 1 in all \d+ draws\nmcl>$`, "mu < 100", "Enter")

	press(`status 0\n.*\nmcl>$`, "C-d")
	press(`mcl> mu < 100$`, "Up")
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
	session := repl.New(replHost{&console{ctx: b.Context(), stdout: sink, stderr: sink}}, 1)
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
