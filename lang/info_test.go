package lang_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/lang"
)

func TestInfoResolvesEveryName(t *testing.T) {
	file, err := lang.Parse("m.mcl", `
		fn centred(x) = x - m
		data { x: real[N]; m = mean(x); if m > 0 { s = 1 } else { s = 2 }; s += 1 }
		prior { b ~ normal(0, s) }
		likelihood { for i in 1:N { x[i] ~ normal(centred(b), 1) } }`)
	if err != nil {
		t.Fatal(err)
	}
	info, err := lang.Check(file, builtins())
	if err != nil {
		t.Fatal(err)
	}
	describe := func(objects []*lang.Object) (text string) {
		for _, o := range objects {
			text += fmt.Sprintf("%s is %s in %s; ", o.Name, o.Kind, o.Place)
		}
		return text
	}
	for _, c := range []struct{ got, want string }{
		{describe(info.Reads(file.Prior)), "s is a computed value in the data block; "},
		{describe(info.Writes(file.Prior)), "b is a parameter in the prior block; "},
		{
			describe(info.Writes(file.Data.Body[0])),
			"x is declared data in the data block; N is a size that the data fixes in the data block; ",
		},
		{describe(info.Reads(file.Likelihood.Body[0].(*lang.For).Body[0].(*lang.Tilde).Dist)),
			"centred is a function in a function; " +
				"x is an argument in a function; m is a computed value in the data block; " +
				"b is a parameter in the prior block; "},
	} {
		if c.got != c.want {
			t.Errorf("got  %s\nwant %s", c.got, c.want)
		}
	}
	if s := info.Lookup("s"); len(s.Assignments) != 3 || len(s.Uses) != 1 || info.Lookup("i") != nil {
		t.Errorf("s has %d assignments and %d uses", len(s.Assignments), len(s.Uses))
	}
}

// unresolved lists the stand-ins, with brackets after the functions.
func unresolved(info *lang.Info) string {
	var names []string
	for _, o := range info.Unresolved {
		if o.Kind == lang.UnknownFunction {
			names = append(names, o.Name+"()")
		} else {
			names = append(names, o.Name)
		}
	}
	return strings.Join(names, " ")
}

func TestAFaultyTextHasInfo(t *testing.T) {
	// The last line comes after more faults than are reported.
	file, err := lang.Parse("m.mcl", "prior { b ~ normal(m, m * pi)\n"+
		strings.Repeat("c = nope(b)\n", 20)+"total += late }")
	if err != nil {
		t.Fatal(err)
	}
	info, err := lang.Check(file, builtins())
	if err == nil {
		t.Fatal("the faults are not reported")
	}
	if got, want := unresolved(info), "m nope() late total"; got != want {
		t.Fatalf("got %q unresolved, want %q", got, want)
	}
	if m := info.Unresolved[0]; len(m.Uses) != 2 || m.At != m.Uses[0] || info.Uses[m.Uses[1]] != m {
		t.Errorf("the two uses of m do not share a stand-in: %+v", m)
	}
	if written := info.Writes(file.Prior.Body[21]); len(written) != 1 || written[0] != info.Unresolved[3] {
		t.Errorf("the last line writes %v, not total", written)
	}
	if b := info.Lookup("b"); b.Kind != lang.Parameter || len(b.Uses) != 20 || len(info.Objects) != 2 {
		t.Errorf("b is %s with %d uses, among %d objects", b.Kind, len(b.Uses), len(info.Objects))
	}
}

func TestResolveLeavesOuterNamesUnresolved(t *testing.T) {
	for _, c := range []struct {
		text string
		at   lang.Place
		want string
	}{
		{"sum([k for k in 1:k]) * pi", lang.InScript, "sum() k pi"},
		{"sd = sd(sd)", lang.InScript, "sd() sd"},
		{"for i in 1:N { r = x[i]; total = total + r }", lang.InScript, "N x total"},
		{"if c { a = 1 } else { a += 1 }", lang.InScript, "c a"},
		{"fn apply(f, x) = f(x) + g(m)", lang.InFunc, "g() m"},
		{"y: real[N, K + 1]", lang.InData, "K"},
		{"y: real[N]", lang.InPrior, "N"},
		{"y ~ normal(m, 1)", lang.InPrior, "normal() m"},
		{"y ~ normal(m, 1)", lang.InLikelihood, "normal() m y"},
		{"y[i] ~ normal(0, 1)", lang.InPredict, "normal() i y"},
	} {
		script, err := lang.ParseScript("s.mcl", c.text)
		if err != nil {
			t.Fatal(err)
		}
		var node lang.Node
		if script.Funcs != nil {
			node = script.Funcs[0]
		} else {
			node = script.Body[0]
		}
		if got := unresolved(lang.Resolve(node, c.at)); got != c.want {
			t.Errorf("%s in %s: got %q unresolved, want %q", c.text, c.at, got, c.want)
		}
	}
}
