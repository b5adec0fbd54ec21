package mcl

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// Defaults returns the options that the model's infer block sets.
func (m *Model) Defaults() SampleOptions { return m.defaults }

// FitDefaults returns the options of a fit that the model's infer block sets.
func (m *Model) FitDefaults() FitOptions { return m.fitting }

// A setter stores a setting, or else says what its value must be.
type setter func(model.Setting) (want string)

func oneOf(to *string, words []string) setter {
	return func(s model.Setting) string {
		if !slices.Contains(words, s.Word) {
			return "one of " + strings.Join(words, ", ")
		}
		*to = s.Word
		return ""
	}
}

// truth sets its bool if the setting is the given one of true and false.
func truth(to *bool, when string) setter {
	return func(s model.Setting) string {
		if s.Word != "true" && s.Word != "false" {
			return "true or false"
		}
		*to = s.Word == when
		return ""
	}
}

func whole[T int | uint64](to *T, most T) setter {
	return func(s model.Setting) string {
		if s.Word != "" || s.Number < 0 || s.Number > float64(most) || s.Number != math.Trunc(s.Number) {
			return fmt.Sprint("a whole number from 0 to ", most)
		}
		*to = T(s.Number)
		return ""
	}
}

func count(to *int) setter { return whole(to, math.MaxInt32) }

func below[T float64 | time.Duration](to *T, unit T, limit float64) setter {
	return func(s model.Setting) string {
		if s.Word != "" || !(s.Number > 0 && s.Number < limit) {
			return strings.TrimSuffix(fmt.Sprint("a number above 0 and below ", limit), " and below +Inf")
		}
		*to = T(s.Number * float64(unit))
		return ""
	}
}

func amount(to *float64) setter { return below(to, 1, math.Inf(1)) }

// setters says where each setting of the infer block goes.
func setters(o *SampleOptions, f *FitOptions) map[string]setter {
	return map[string]setter{
		"method":        oneOf(&o.Method, slices.Concat(Samplers(), Optimisers()[1:])),
		"seed":          whole(&o.Seed, 1<<53-1), // the language's numbers are exact up to there
		"chains":        whole(&o.Chains, infer.MaxChains),
		"threads":       count(&o.Threads),
		"warmup":        count(&o.Warmup),
		"draws":         count(&o.Draws),
		"thin":          count(&o.Thin),
		"ess":           amount(&o.ESS),
		"max_time":      below(&o.MaxTime, time.Second, 1e9),
		"target_accept": below(&o.TargetAccept, 1, 1),
		"step":          amount(&o.Step),
		"friction":      amount(&o.Friction),
		"temperature":   amount(&o.Temperature),
		"adjust":        truth(&o.Unadjusted, "false"),
		"regularize":    amount(&o.Regularize),
		"update_every":  count(&o.UpdateEvery),
		"bound":         amount(&o.Bound),
		"batch":         count(&o.Batch),
		"map":           truth(&f.MAP, "true"),
		"profile":       truth(&f.Profile, "true"),
		"iterations":    count(&f.Iterations),
		"tolerance":     amount(&f.Tolerance),
		"starts":        count(&f.Starts),
	}
}

func (m *Model) readSettings() error {
	settings, err := m.model.Settings()
	if len(settings) == 0 {
		return err
	}
	o, f := &m.defaults, &m.fitting
	known := setters(o, f)
	for _, s := range settings {
		set := known[s.Name]
		if set == nil {
			names := slices.Sorted(maps.Keys(known))
			err := lang.Errorf(s.At, "there is no setting called %s", s.Name)
			if near := lang.Nearest(s.Name, names); near != "" {
				return err.WithHelp("did you mean %s?", near)
			}
			return err.WithHelp("there are %s", strings.Join(names, ", "))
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
