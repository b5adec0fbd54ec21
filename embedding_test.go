package mcl_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// The page's first Go block is a program, and the others are excerpts of the examples.
func TestEmbeddingPage(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	examples := words(string(Must(os.ReadFile("example_api_test.go"))))
	blocks := strings.Split(string(Must(os.ReadFile("docs/embedding.md"))), "```go\n")[1:]
	for _, block := range blocks[1:] {
		block, _, _ = strings.Cut(block, "```")
		if !strings.Contains(examples, words(block)) {
			t.Errorf("no example has\n%s", block)
		}
	}
	program, _, _ := strings.Cut(blocks[0], "```")
	path := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(path, []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("go", "run", path).CombinedOutput()
	_, row, found := strings.Cut(string(output), "\nmu ")
	if err != nil || !found {
		t.Fatalf("%v\n%s", err, output)
	}
	// With these priors the posterior mean of mu is 4.4, and its standard deviation 3.3.
	if mu := Must(strconv.ParseFloat(strings.Fields(row)[0], 64)); mu < 3.9 || mu > 4.9 {
		t.Errorf("got\n%s", output)
	}
}

// BenchmarkSmallRegression makes the same run from Go and with the command.
func BenchmarkSmallRegression(b *testing.B) {
	b.Run("library", func(b *testing.B) {
		model := Must(mcl.Compile("dose.mcl", string(Must(os.ReadFile("examples/dose.mcl")))))
		for b.Loop() {
			problem := Must(model.Bind(b.Context(), mcl.File(os.DirFS("examples"), "dose.csv")))
			Must(problem.Sample(b.Context(), mcl.SampleOptions{Seed: 1}))
		}
	})
	b.Run("command", func(b *testing.B) {
		command := filepath.Join(b.TempDir(), "mcl.exe")
		Must(exec.Command("go", "build", "-o", command, "./cmd/mcl").Output())
		for b.Loop() {
			Must(exec.Command(command, "sample", "examples/dose.mcl", "--seed", "1").Output())
		}
	})
}
