package element

import (
	"strings"
	"testing"
)

func TestChoosing(t *testing.T) {
	all := []string{"a[1]", "a[2]", "a[3]", "mu", "b[x]", "b[y]", "tau", "lp__"}
	for most, want := range map[int]string{1: "mu", 3: "mu tau", 6: "mu b[x] b[y] tau", 9: "a[1] a[2] a[3] mu b[x] b[y] tau"} {
		if got := strings.Join(TopLevel(all, most), " "); got != want {
			t.Errorf("the top %d are %s, want %s", most, got, want)
		}
	}
	if got, err := Select(all, "tau", "b", "b[x]", "lp__"); err != nil || strings.Join(got, " ") != "tau b[x] b[y] lp__" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Select(all, "taux"); err == nil || !strings.Contains(err.Error(), `did you mean "tau"`) {
		t.Errorf("got %v", err)
	}
}
