package posterior

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func healthy(name string) Variable {
	return Variable{Name: name, Mean: 0.51234, SD: 1.0049, Q5: -1.1349, Q50: -0.001, Q95: 2.1551,
		MCSEMean: 0.0213, ESSBulk: 2200.7, ESSTail: 1800.2, RHat: 1.0012, IAT: 2}
}

func TestGoalMet(t *testing.T) {
	repeat := func(x float64) []float64 { return slices.Repeat([]float64{x}, 1000) }
	mixed := ar1(1, 4, 1000, 0)
	for name, c := range map[string]struct {
		draws series
		want  bool
	}{
		"mixed":           {mixed, true},
		"slow":            {ar1(1, 4, 1000, 0.95), false},
		"constant":        {series{repeat(0.1), repeat(0.1)}, true},
		"stuck apart":     {series{repeat(0.1), repeat(0.3), repeat(0.7)}, false},
		"two stuck apart": {series{repeat(0), repeat(1)}, false},
		"coin":            {mixed.mapped(func(x float64) float64 { return math.Copysign(1, x) }), true},
		"nearly always 1": {mixed.mapped(func(x float64) float64 { return math.Copysign(1, x+2.5) }), true},
		"not numbers":     {mixed.mapped(math.Log), false},
		"one draw":        {series{{1}}, false},
	} {
		if v := c.draws.variable(); (Goal{400, 400, 1.01}).Met(v) != c.want {
			t.Errorf("%s: want met = %v for %+v", name, c.want, v)
		}
	}
	checkClose(t, "R-hat of stuck chains", series{repeat(0.1), repeat(0.3), repeat(0.7)}.variable().RHat, math.Inf(1),
		0)
}

func TestFaults(t *testing.T) {
	goal := Goal{1000, 400, 1.01}
	s := Summary{healthy("a"), healthy("b"), healthy("c"), healthy("d"), healthy("e\n")}
	if faults := goal.Faults(s); faults != nil {
		t.Errorf("healthy draws have faults %q", faults)
	}
	s[0].RHat, s[1].RHat, s[2].RHat, s[3].RHat = 1.0101, 1.01002, math.Inf(1), 1.5
	s[1].ESSBulk, s[4].ESSBulk, s[0].ESSTail = 999.9, 12, 30
	s = append(s, series{{1, math.NaN()}}.variable(), series{{1, 2}}.variable())
	want := []string{
		"Draws are missing or not numbers (NaN) for x[1].",
		"There are too few draws to judge x[1].",
		"The chains disagree: R-hat is above 1.01 for c (stuck at different values), d (1.500), a (1.011) and 1 more.",
		`Means and medians are imprecise: bulk ESS is below 1000 for e\n (12) and b (999).`,
		"Intervals are imprecise: tail ESS is below 400 for a (30).",
	}
	if got := goal.Faults(s).Messages(); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestTable(t *testing.T) {
	moved := func(name string, shift, scale float64) Variable {
		v := healthy(name)
		v.Mean, v.Q5, v.Q50, v.Q95 = shift+scale*v.Mean, shift+scale*v.Q5, shift+scale*v.Q50, shift+scale*v.Q95
		v.SD, v.MCSEMean = scale*v.SD, scale*v.MCSEMean
		v.Lo, v.Hi, v.Level = v.Q5, v.Q95, DefaultLevel
		return v
	}
	s := Summary{moved("é[\x1b]", 0, 1), moved("big", 1e9, 1), moved("small", 1e-9, 1e-12), series{{0.25, 0.25}}.variable()}
	want := `
name              mean        sd            5%            50%            95%     mcse  ess_bulk  ess_tail   rhat
é[\x1b]           0.51      1.00         -1.13           0.00           2.16    0.021      2200      1800  1.002
big      1000000000.51      1.00  999999998.87  1000000000.00  1000000002.16    0.021      2200      1800  1.002
small      1.00051e-09  1.00e-12    9.9887e-10     1.0000e-09    1.00216e-09  2.1e-14      2200      1800  1.002
x[1]              0.25         0          0.25           0.25           0.25        -         -         -      -`
	if got := s.String(); got != want[1:] {
		t.Errorf("got\n%s", got)
	}
}

func TestTableAbridgesLongArrays(t *testing.T) {
	s := Summary{healthy("mu")}
	for _, array := range []struct {
		name   string
		length int
	}{{"theta", 800}, {"beta", 9}} {
		for i := range array.length {
			s = append(s, healthy(fmt.Sprintf("%s[%d]", array.name, i+1)))
		}
	}
	s[500].ESSBulk, s[600].ESSTail, s[700].RHat, s[701].RHat = 17, 23, 1.25, math.NaN()
	table := s.String()
	if rows := strings.Count(table, "\n"); rows != screenRows {
		t.Errorf("%d rows", rows)
	}
	for _, want := range []string{"\nmu ", "\ntheta[29] ",
		"\n... 771 more of theta (worst ess_bulk 17, ess_tail 23, rhat 1.250)\n", "\nbeta[9] "} {
		if !strings.Contains(table, want) {
			t.Errorf("no %q in\n%s", want, table)
		}
	}
}

func TestJSON(t *testing.T) {
	v := Variable{
		`a["b"]`, 0.1, 1e-200, math.Inf(-1), -3, math.Inf(1), -4, 2, 0.5, 1e21, 400, math.NaN(), 1.005, 0, false,
		Tail{}, Circle{}, nil,
	}
	want := `[{"name":"a[\"b\"]","mean":0.1,"sd":1e-200,"q5":"-inf","q50":-3,"q95":"inf","lo":-4,"hi":2,` +
		`"mcse_mean":1e+21,"ess_bulk":400,"ess_tail":"nan","rhat":1.005,"iat":0}]`
	if got, err := json.Marshal(Summary{v}); err != nil || string(got) != want {
		t.Errorf("got %s (error %v)", got, err)
	}
}
