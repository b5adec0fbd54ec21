package cli

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// TestWorkflowPage runs the page's sessions. A cat shows a file, and an mcl must succeed and print the rows shown, if any.
func TestWorkflowPage(t *testing.T) {
	page, err := os.ReadFile("../../docs/workflow.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../examples")); err != nil {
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
			if !slices.ContainsFunc(got, func(line string) bool { return rowsAgree(strings.Fields(line), strings.Fields(want)) }) {
				t.Errorf("%s printed\n%swhich lacks %q", command, output, want)
			}
		}
	}
}
