package stdlib_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/fault"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

var exhaustive = flag.Bool("exhaustive", false, "sweep the library with pairs of awkward arguments, and in models")

// awkwardForms are what may stand for an argument, in which # is the argument of the library's example.
var awkwardForms = []string{
	"zeros(0)", "zeros(0, 0)", "zeros(2, 0)", "zeros(0, 2)", "[1]", "[[1]]", "ones(2, 2, 2)",
	"# * 0", "-#", "# * (0 / 0)", "# * inf", "# * -inf",
	"# * 1e-320", "# * 1e-125", "# * 1e9", "# * 1e18", "# * 1e154", "# * 1e307", "# * -1e307",
}

// usesOf returns scripts that use an entry of the library in every way.
func usesOf(entry *stdlib.Entry) []string {
	if !strings.HasSuffix(entry.Group, " distributions") {
		uses := []string{entry.Example}
		if d, ok := strings.CutPrefix(entry.Example, "logpdf("); ok && entry.Name != "logpdf" {
			call := argumentsOf("logpdf(" + d)[0]
			d = entry.Example[call.Start:call.End]
			uses = append(uses, "draw("+d+", 2)", "logccdf("+d+", 1)", "quantile("+d+", 0.3)")
		}
		return uses
	}
	d := entry.Example
	return []string{"logpdf(" + d + ", 2)", "logccdf(" + d + ", 2)", "quantile(" + d + ", 0.3)", "draw(" + d + ", 2)"}
}

// argumentsOf returns where the arguments of all calls stand in the last statement of a script.
func argumentsOf(script string) (spans []lang.Span) {
	body := Must(lang.ParseScript("example", script)).Body
	lang.Walk(body[len(body)-1], func(n lang.Node) bool {
		if call, ok := n.(*lang.Call); ok {
			for _, arg := range call.Args {
				spans = append(spans, arg.Value.Where())
			}
		}
		return true
	})
	return spans
}

// variantsOf returns the script with each of these arguments in each awkward form, times the factor.
func variantsOf(script, factor string, arguments []lang.Span) (variants []string) {
	for _, arg := range arguments {
		for _, form := range awkwardForms {
			form = strings.Replace(form, "#", "("+arg.Text()+")", 1)
			variants = append(variants, script[:arg.Start]+form+factor+script[arg.End:])
		}
	}
	return variants
}

// pairsOf returns the script with each two arguments in awkward forms.
func pairsOf(script string) (variants []string) {
	arguments := argumentsOf(script)
	for _, later := range arguments {
		before := slices.DeleteFunc(slices.Clone(arguments), func(arg lang.Span) bool { return arg.End > later.Start })
		for _, variant := range variantsOf(script, "", []lang.Span{later}) {
			variants = append(variants, variantsOf(variant, "", before)...)
		}
	}
	return variants
}

// lastStatement splits the functions of an example from its expression.
func lastStatement(script string) (functions, expression string) {
	at := strings.LastIndex(script, ";") + 1
	return script[:at], script[at:]
}

// otherUses reach the operators, and the arguments that the library's examples leave out.
var otherUses = map[string][]string{
	"operators": {
		"fn f(a, b) = a @ b; f([[1, 2], [3, 4]], [1, 2])", "fn f(a, b) = a^b + a % b; f(2, 3)",
		"fn f(a, b) = a:b; f(1, 3)", "fn f(x, i) = x[i]; f([1, 2], 1)", "fn f(x, i) = x[i:2, :]; f(eye(2), 1)",
	},
	"names": {
		"logpdf(mvnormal(0, chol=[[1, 0], [1, 2]]), [1, 2])", "draw(mvnormal(0, precision=[[2, 1], [1, 2]]))",
		"draw(multinomial(logit=[1, 2], n=5))", "draw(dirichlet_multinomial([1, 2], 5))",
		"draw(categorical(logit=[1, 2]))",
		"draw(poisson(log=1))", "logcdf(binomial(5, logit=1), 2)", "quantile(censored(poisson(2), 1, 3), 0.5)",
		"logpdf(censored(zero_inflated(0.2, gamma(2, scale=1)), left=1), 1)",
		"cov_matern32([[1, 2]], 1, 1, to=[[3, 4]])",
		"median([[1, 2], [3, 4]], axis=2)", "sd([[1, 2], [3, 4]], axis=1)", "solve(eye(5) + 1, ones(5, 2))",
	},
}

func TestNoArgumentMakesTheLibraryPanic(t *testing.T) {
	uses := maps.Clone(otherUses)
	for _, entry := range stdlib.Entries() {
		uses[entry.Name] = usesOf(entry)
	}
	for name, list := range uses {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, use := range list {
				sweep(t, use)
			}
		})
	}
}

// sweep runs the variants of a script, as constants and as functions of a variable. Any error will do but a panic.
func sweep(t *testing.T, use string) {
	check := func(script string, err error) {
		if caught, ok := errors.AsType[*fault.Error](err); ok {
			t.Errorf("%s: %v\n%s", script, caught, caught.Stack)
		}
	}
	if _, err := mcl.Eval(t.Context(), use, 1); err != nil {
		check(use, err) // not every distribution has draws or tails
		return
	}
	constant, varying := variantsOf(use, "", argumentsOf(use)), variantsOf(use, " * q", argumentsOf(use))
	if *exhaustive {
		constant = append(constant, pairsOf(use)...)
	} else if strings.HasPrefix(use, "quantile(") {
		varying = nil // a search makes a long graph
	}
	for _, script := range constant {
		check(script, ErrorOf(mcl.Eval(t.Context(), script, 1)))
	}
	for _, script := range varying {
		functions, expression := lastStatement(script)
		derivative := fmt.Sprintf("%s fn swept(q) = sum(%s); grad(swept, 1)", functions, expression)
		check(derivative, ErrorOf(mcl.Eval(t.Context(), derivative, 1)))
		if *exhaustive {
			check(script, runAsModel(t.Context(), functions, expression))
		}
	}
}

// runAsModel evaluates an expression of the parameter q at full width, as a density or else as a prediction.
func runAsModel(ctx context.Context, functions, expression string) error {
	source := functions + "prior { q ~ uniform(0.5, 1); target += sum(" + expression + ") }"
	if strings.HasPrefix(expression, "draw") {
		source = "prior { q ~ uniform(0.5, 1) }; predict { z = " + expression + " }"
	}
	model, err := mcl.Compile("m.mcl", source)
	if err != nil {
		return err
	}
	problem, err := model.Bind(ctx)
	if err != nil {
		return err
	}
	if strings.HasPrefix(expression, "draw") {
		return ErrorOf(problem.Sample(ctx, mcl.SampleOptions{Seed: 1, Chains: 1, Draws: 8}))
	}
	return ErrorOf(problem.CheckGradient(ctx, 1, nil))
}
