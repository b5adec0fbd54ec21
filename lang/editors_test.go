package lang

import (
	"os"
	"strings"
	"testing"
)

func TestTheEditorsGrammarKnowsEveryBlockAndType(t *testing.T) {
	grammar, err := os.ReadFile("../editors/mcl.tmLanguage.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, words := range [][]string{blockNames(), typeNames()} {
		if choice := "(" + strings.Join(words, "|") + ")"; !strings.Contains(string(grammar), choice) {
			t.Errorf("the grammar lacks %s", choice)
		}
	}
}
