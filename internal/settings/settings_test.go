package settings

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// valuesOf reads "a=1 b=2".
func valuesOf(text string) Values {
	values := Values{}
	for _, pair := range strings.Fields(text) {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return values
}

func blockOf(text string) (Block, error) {
	var lines []Line
	for _, pair := range strings.Fields(text) {
		name, word, _ := strings.Cut(pair, "=")
		line := Line{Name: name, Word: strings.Trim(word, `"`)}
		if number, err := strconv.ParseFloat(word, 64); err == nil {
			line = Line{Name: name, Number: number}
		}
		lines = append(lines, line)
	}
	return NewBlock(lines)
}

func mustBlock(t *testing.T, text string) Block {
	t.Helper()
	block, err := blockOf(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return block
}

func TestTheTableIsConsistent(t *testing.T) {
	for _, s := range table {
		for _, task := range []Task{Sampling, Fitting} {
			for _, method := range s.Methods(task) {
				if !task.has(method) {
					t.Errorf("%s is for %s, which is no method of %v", s.Name, method, task)
				}
			}
		}
		if _, known := Named(s.Replaces); s.Replaces != "" && !known {
			t.Errorf("%s replaces %s, which is no setting", s.Name, s.Replaces)
		}
		if (s.Default == "") == (s.Otherwise == "") {
			t.Errorf("%s needs one of Default and Otherwise", s.Name)
		}
		if value, _ := s.Type.Parse(s.Default); s.Default != "" && value != s.Default {
			t.Errorf("the default of %s is spelt %q, and not %q", s.Name, value, s.Default)
		}
	}
}

// want lists what differs from the defaults.
var resolutions = []struct {
	task               Task
	block, given, want string
}{
	{Fitting, "map=true profile=true", "map=false", "profile=true"},
	{Fitting, "map=false", "map=true", "map=true"},
	{Sampling, "seed=5", "seed=0", "seed=0"},
	{Sampling, "seed=0 chains=0 step=0", "", ""},
	{Sampling, "method=baoab adjust=false", "adjust=true", "method=baoab"},
	{Sampling, "temperature=2", "method=importance temperature=1", "method=importance"},
	{Sampling, "draws=10", "ess=50", "ess=50"},
	{Sampling, "ess=50", "draws=10", "draws=10"},
	{Sampling, "ess=50 draws=10", "", "draws=10"},
	{Sampling, "draws=10 chains=2", "draws= chains=", ""},
	{Sampling, "step=1", "target_accept=0.9", "target_accept=0.9"},
	{Sampling, "max_time=90", "", "max_time=1m30s"},

	// Another method leaves the tuning behind, and whatever it does not use.
	{Sampling, "method=baoab step=1 friction=2 chains=4", "method=eqn", "method=eqn chains=4"},
	{Sampling, "method=baoab friction=2", "method=baoab", "method=baoab friction=2"},
	{Sampling, "method=baoab friction=2 temperature=3", "method=auto", "temperature=3"},
	{Sampling, "method=nuts warmup=9 seed=3", "method=forward", "method=forward seed=3"},
	{Fitting, "method=gd step=1 map=true", "method=climb", "method=climb map=true"},

	// So does another command.
	{Sampling, "method=gd step=1 chains=4 target_accept=0.9 starts=2", "", "chains=4 target_accept=0.9"},
	{Fitting, "method=nuts step=1 map=true threads=2", "method=gd", "method=gd map=true threads=2"},

	// Without a method, a line serves whichever can use it.
	{Sampling, "step=1 friction=2 map=true", "", "step=1"},
	{Sampling, "step=1 friction=2 map=true", "method=eqn", "method=eqn step=1 friction=2"},
	{Fitting, "step=1 friction=2 map=true", "", "map=true"},
	{Fitting, "step=1 temperature=2", "method=gd", "method=gd step=1"},
}

func withoutDefaults(values Values) Values {
	maps.DeleteFunc(values, func(name, value string) bool {
		s, _ := Named(name)
		return value == s.Default
	})
	return values
}

func TestResolve(t *testing.T) {
	for _, c := range resolutions {
		block := mustBlock(t, c.block)
		got, err := block.Resolve(c.task, valuesOf(c.given))
		if err != nil || !maps.Equal(withoutDefaults(got), valuesOf(c.want)) {
			t.Errorf("%v with %q over %q: got %v (%v), want %s", c.task, c.given, c.block, got, err, c.want)
		}
	}
}

func TestAnEditedBlockNeedsNoFlags(t *testing.T) {
	for _, c := range resolutions {
		block, given := mustBlock(t, c.block), valuesOf(c.given)
		edit := NewEdit(c.task, block.Method(), given)
		if edit.Unrecorded != nil || slices.Contains(slices.Collect(maps.Values(given)), "") {
			continue // no block says that, or no flag does
		}
		lines := valuesOf(c.block)
		for _, name := range edit.Drop {
			delete(lines, name)
		}
		maps.Copy(lines, valuesOf(strings.ReplaceAll(strings.Join(edit.Lines, " "), " = ", "=")))
		text := ""
		for name, value := range lines {
			text += " " + name + "=" + value
		}
		got, err := mustBlock(t, text).Resolve(c.task, nil)
		if err != nil || !maps.Equal(withoutDefaults(got), valuesOf(c.want)) {
			t.Errorf("%q over %q became %q, which gives %v (%v)", c.given, c.block, text, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		task               Task
		block, given, want string
	}{
		{Sampling, "", "method=nuts friction=5", "friction is for baoab and eqn, but the method is nuts"},
		{Sampling, "method=eqn", "batch=5", "batch is for sgld, but the method is eqn"},
		{Sampling, "method=sgld", "adjust=true", "adjust is for baoab and eqn"},
		{Sampling, "", "bound=2", "bound is for rejection, but the method is auto"},
		{Sampling, "", "starts=2", "starts is for fitting"},
		{Sampling, "", "draws=1 ess=1", "draws cannot be used together with ess"},
		{Sampling, "", "method=gd", "method must be one of auto, nuts"},
		{Sampling, "", "ess=NaN", "ess must be a number above 0"},
		{Sampling, "", "MAP=", `there is no setting called "MAP"`},
		{Sampling, "temperature=2", "method=forward", "temperature must be given as 1"},
		{Fitting, "", "method=mpf profile=true", "but the method is mpf"},
		{Fitting, "method=gd", "method=auto step=1", "step is for gd and climb"},

		{Sampling, "friction=5 method=nuts", "", "friction is for baoab and eqn, but the method is nuts"},
		{Sampling, "method=auto batch=5", "", "batch is for sgld"},
		{Sampling, "method=newton step=1", "", "step is for gd and climb"},
		{Sampling, "chains=1.5", "", "chains must be a whole number from 1 to 4096"},
		{Sampling, "seed=1e16", "", "seed must be a whole number from 0 to 9007199254740991"},
		{Sampling, "method=0", "", "method must be one of"},
		{Sampling, "init=start", "", "the infer block cannot set init"},
	} {
		block, err := blockOf(c.block)
		if err == nil {
			_, err = block.Resolve(c.task, valuesOf(c.given))
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v with %q over %q: got %v, want %s", c.task, c.given, c.block, err, c.want)
		}
	}
}

func TestReadAndStore(t *testing.T) {
	type options struct {
		Seed               uint64
		Draws, Iterations  int
		ESS                float64
		MaxTime            time.Duration
		Unadjusted, MAP    bool
		Method, NoSettings string
	}
	full := options{Seed: math.MaxUint64, Draws: 3, ESS: 0.1, MaxTime: 1001, Unadjusted: true, MAP: true, Method: "gd"}
	var again options
	Store(&again, Read(full))
	if again != full {
		t.Errorf("%+v came back as %+v", full, again)
	}
	got := Read(options{Iterations: math.MaxInt}, "map", "adjust", "draws")
	if !maps.Equal(got, valuesOf("iterations=2147483647 map=false adjust=true draws=")) {
		t.Errorf("got %v", got)
	}
}

func TestWhatValuesSayOfARun(t *testing.T) {
	for _, c := range []struct {
		values, identity, target string
		needChains               bool
	}{
		{"threads=2 max_time=1s temperature=1 map=false", "", "", false},
		{"seed=1 draws=5", "seed 1 draws 5", "", false},
		{"warmup=5", "warmup 5", "", true},
		{"temperature=2.5", "temperature 2.5", "temperature 2.5", true},
		{"map=true", "map", "map", false},
	} {
		v := valuesOf(c.values)
		if v.Identity() != c.identity || v.Target() != c.target || v.NeedChains() != c.needChains {
			t.Errorf("%s: got %q, %q and %v", c.values, v.Identity(), v.Target(), v.NeedChains())
		}
	}
}
