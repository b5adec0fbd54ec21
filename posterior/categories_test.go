package posterior

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCategories(t *testing.T) {
	d := &Draws{Names: []string{"k", "x", "fixed"}, Chains: [][]float64{{3, 0, 7, -1, 0.5, 7, 3, 1, 7, 3, 2, 7}}}
	s := Summary{d.Variable(0), d.Variable(1), d.Variable(2)}
	for i, want := range [][]Category{{{-1, 0.25}, {3, 0.75}}, nil, {{7, 1}}} {
		if !slices.Equal(s[i].Categories, want) {
			t.Errorf("%s has %v", s[i].Name, s[i].Categories)
		}
	}
	if text := s.String(); !strings.HasSuffix(text, "whole values\nk  -1: 0.250  3: 0.750") {
		t.Errorf("got\n%s", text)
	}
	if text, err := json.Marshal(s[2]); err != nil ||
		!strings.Contains(string(text), `"categories":[{"value":7,"probability":1}]`) {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestCategoriesFitTheScreen(t *testing.T) {
	var wide []Category
	for k := range 10 {
		wide = append(wide, Category{float64(k), float64(k+1) / 55})
	}
	s := Summary{{Name: "k", Categories: wide}}
	for i := 1; i <= 500; i++ {
		s = append(s, Variable{Name: fmt.Sprintf("z[%d]", i),
			Categories: []Category{{0, float64(i) / 1000}, {1, 1 - float64(i)/1000}}})
	}
	lines := strings.Split(strings.TrimSpace(s.categoryText(nil)), "\n")
	if len(lines) != 9 || !strings.HasSuffix(lines[1], "9: 0.182  others: 0.182") ||
		lines[2] != "z[500]  0: 0.500  1: 0.500" || lines[8] != "... 494 more that vary" {
		t.Errorf("got %q", lines)
	}
}
