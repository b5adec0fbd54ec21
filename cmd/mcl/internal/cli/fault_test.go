package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type panickingCommand struct{}

func (panickingCommand) Help() string { return "" }

func (panickingCommand) run(*console) error { panic("broken") }

func TestAPanicIsAnErrorWithNoStackUnlessThatIsAskedFor(t *testing.T) {
	for _, asked := range []string{"", "1"} {
		t.Setenv("MCL_STACK", asked)
		stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
		if err != nil {
			t.Fatal(err)
		}
		c := &console{stderr: stderr}
		status := c.conclude(c.execute(t.Context(), panickingCommand{}))
		closeInput(stderr)
		output, err := os.ReadFile(stderr.Name())
		if err != nil {
			t.Fatal(err)
		}
		text := string(output)
		hasStack := strings.Contains(text, "panickingCommand")
		if status != statusError || !strings.Contains(text, "this is a fault in mcl") || hasStack != (asked != "") {
			t.Errorf("with MCL_STACK=%s the status is %d, after\n%s", asked, status, text)
		}
	}
}
