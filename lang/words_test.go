package lang

import "testing"

func TestSpellingIgnoresLayout(t *testing.T) {
	for text, want := range map[string]string{
		"log( age )":                "log(age)",
		"age ^ 2.0":                 "age^2",
		"- a*( b-1 )":               "-a * (b - 1)",
		"f(x ,\n k = 1_0, # ten\n)": "f(x, k=10)",
		`M[ : ,2 ]=="a"`:            `M[:, 2] == "a"`,
	} {
		script, err := ParseScript("script", text)
		if err != nil {
			t.Fatal(err)
		}
		if got := Spelling(script.Body[0].(*Show).Value); got != want {
			t.Errorf("%q is spelt %q, want %q", text, got, want)
		}
	}
}
