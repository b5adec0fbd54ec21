package cli

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestManualPages(t *testing.T) {
	for _, name := range []string{
		"workflow.md", "tutorial.md", "from-stan-or-pymc.md", "mixed-models.md", "comparing.md", "analyses.md",
	} {
		t.Run(name, func(t *testing.T) { runPage(t, name, summaryTolerance) })
	}
	// The third column there is the Monte Carlo error itself.
	t.Run("evidence.md", func(t *testing.T) { runPage(t, "evidence.md", 6) })
}

// cells splits a row at its spaces, but for those in the label of its name.
func cells(row string) []string {
	end := strings.Index(row, "]") + 1
	return strings.Fields(strings.ReplaceAll(row[:end], " ", "_") + row[end:])
}

// runPage runs a page's sessions. A cat shows a file, and an mcl must succeed and print the rows shown, if any.
func runPage(t *testing.T, name string, tolerance float64) {
	page, err := os.ReadFile("../../../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../../../examples")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for _, step := range strings.Split(string(page), "\n$ ")[1:] {
		step, _, _ = strings.Cut(step, "\n```")
		command, shown, _ := strings.Cut(step, "\n")
		args := strings.Fields(command)
		if args[0] == "cat" {
			if err := os.WriteFile(args[1], []byte(shown+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			continue
		}
		output, err := exec.Command(args[0], args[1:]...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
		got := strings.Split(string(output), "\n")
		for want := range strings.Lines(shown) {
			agrees := func(line string) bool { return rowsAgree(cells(line), cells(want), tolerance) }
			if !slices.ContainsFunc(got, agrees) {
				t.Errorf("%s printed\n%swhich lacks %q", command, output, want)
			}
		}
	}
}
