package mcl

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/model"
)

// Defaults returns the options that the model's infer block sets.
func (m *Model) Defaults() SampleOptions { return m.defaults }

// FitDefaults returns the options of a fit that the model's infer block sets.
func (m *Model) FitDefaults() FitOptions { return m.fitting }

// A setter stores a setting, or else says what its value must be.
type setter func(model.Setting) (want string)

func word(to *string) setter {
	return func(s model.Setting) string {
		if *to = s.Word; s.Word == "" {
			return "a name"
		}
		return ""
	}
}

func truth(to *bool) setter {
	return func(s model.Setting) string {
		if *to = s.Word == "true"; !*to && s.Word != "false" {
			return "true or false"
		}
		return ""
	}
}

// negation stores the opposite of a truth value.
func negation(to *bool) setter {
	return func(s model.Setting) string {
		want := truth(to)(s)
		*to = !*to
		return want
	}
}

func count[T int | uint64](to *T) setter {
	return func(s model.Setting) string {
		if s.Word != "" || s.Number < 0 || s.Number > math.MaxInt32 || s.Number != math.Trunc(s.Number) {
			return "a whole number, 0 or more"
		}
		*to = T(s.Number)
		return ""
	}
}

func amount[T float64 | time.Duration](to *T, unit T) setter {
	return func(s model.Setting) string {
		if s.Word != "" || !(s.Number > 0 && s.Number < 1e9) {
			return "a number above 0"
		}
		*to = T(s.Number * float64(unit))
		return ""
	}
}

func (m *Model) readSettings() error {
	settings, err := m.model.Settings()
	if len(settings) == 0 {
		return err
	}
	o, f := &m.defaults, &m.fitting
	setters := map[string]setter{
		"method": word(&o.Method), "seed": count(&o.Seed), "chains": count(&o.Chains), "threads": count(&o.Threads),
		"warmup": count(&o.Warmup), "draws": count(&o.Draws), "thin": count(&o.Thin), "ess": amount(&o.ESS, 1),
		"friction": amount(&o.Friction, 1), "temperature": amount(&o.Temperature, 1), "regularize": amount(&o.Regularize, 1),
		"update_every": count(&o.UpdateEvery), "adjust": negation(&o.Unadjusted), "bound": amount(&o.Bound, 1), "batch": count(&o.Batch),
		"target_accept": amount(&o.TargetAccept, 1), "step": amount(&o.Step, 1), "max_time": amount(&o.MaxTime, time.Second),
		"map": truth(&f.MAP), "profile": truth(&f.Profile), "iterations": count(&f.Iterations), "tolerance": amount(&f.Tolerance, 1), "starts": count(&f.Starts),
	}
	for _, s := range settings {
		set := setters[s.Name]
		if set == nil {
			names := slices.Sorted(maps.Keys(setters))
			err := lang.Errorf(s.At, "there is no setting called %s", s.Name)
			if near := lang.Nearest(s.Name, names); near != "" {
				return err.WithHelp("did you mean %s?", near)
			}
			return err.WithHelp("there are %v", names)
		}
		if want := set(s); want != "" {
			return lang.Errorf(s.At, "%s must be %s", s.Name, want)
		}
	}
	// The method says whose step it is.
	f.Seed, f.Threads = o.Seed, o.Threads
	if o.Method == "" {
		f.Step = o.Step
	} else if isOptimiser(o.Method) {
		f.Method, f.Step, o.Method, o.Step = o.Method, o.Step, "", 0
	}
	return nil
}
