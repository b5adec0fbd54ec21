package lang_test

import (
	"fmt"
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
