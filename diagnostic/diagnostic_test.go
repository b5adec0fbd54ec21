package diagnostic

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"testing"
)

// pairsIn returns the constants and codes that a pattern finds in a file.
func pairsIn(t *testing.T, file, pattern string) (pairs []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	re := regexp.MustCompile(pattern)
	for _, match := range re.FindAllStringSubmatch(string(text), -1) {
		pairs = append(pairs, match[re.SubexpIndex("name")]+"="+match[re.SubexpIndex("code")])
	}
	return pairs
}

func TestTheDocsListEveryCode(t *testing.T) {
	declared := pairsIn(t, "codes.go", `(?P<name>\w+) +Code = "(?P<code>[^"]*)"`)
	listed := pairsIn(t, "../docs/diagnostics.md", "\\| `(?P<code>\\w+)` \\| `(?P<name>\\w+)` \\|")
	if len(declared) == 0 || !slices.Equal(declared, listed) {
		t.Errorf("the codes are\n%v\nbut the docs list\n%v", declared, listed)
	}
}

func TestAVerdictFollowsItsDiagnostics(t *testing.T) {
	v := NewVerdict(Warning(Divergences, "few"))
	v.Diagnose(List{Fault(RHat, "apart", "mu")}.OfPart("north", "North")...)
	if !slices.Equal(v.Faults, []string{"North: apart"}) || !slices.Equal(v.Warnings, []string{"few"}) {
		t.Errorf("got %+v", v)
	}
	got, err := json.Marshal(v.Diagnostics)
	want := `[{"code":"rhat","severity":"fault","variables":["mu"],"part":"north","message":"North: apart"},` +
		`{"code":"divergences","severity":"warning","variables":[],"message":"few"}]`
	if err != nil || string(got) != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
	if v.Diagnostics.Trusted() || !v.Diagnostics.AsWarnings("").Trusted() {
		t.Error("only a list without faults is trusted")
	}
}
