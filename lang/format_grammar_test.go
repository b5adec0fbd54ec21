package lang

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheEditorsGrammarKnowsEveryBlockAndType(t *testing.T) {
	grammar, err := os.ReadFile("../editors/mcl.tmLanguage.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, words := range [][]string{blockNames(), slices.Concat(elementTypes(), jointTypes())} {
		if choice := "(" + strings.Join(words, "|") + ")"; !strings.Contains(string(grammar), choice) {
			t.Errorf("the grammar lacks %s", choice)
		}
	}
}
