package settings

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestTheDocsHaveTheTable(t *testing.T) {
	page, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	want := "| flag | meaning | default | methods |\n|---|---|---|---|\n"
	for _, s := range table {
		flag := strings.TrimSpace("--" + s.Flag() + " " + s.Placeholder)
		users := cmp.Or(s.Users(Sampling, Fitting), "all")
		want += fmt.Sprintf("| `%s` | %s | %s | %s |\n", flag, s.Help, cmp.Or(s.Default, s.Otherwise), users)
	}
	if !strings.Contains(string(page), "\n"+want+"\n") {
		t.Errorf("docs/commands.md should have this table:\n%s", want)
	}
}
