package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/settings"
)

// A configurable is a command some of whose flags are rows of the table of settings.
type configurable interface {
	offer() offer
	flags() *settingFlags
}

// An offer is the settings that a command has flags for, and the tasks whose methods it can run.
type offer struct {
	settings []settings.Setting
	tasks    []settings.Task
}

func offerFor(tasks ...settings.Task) offer { return offer{settings.Of(tasks...), tasks} }

// offerOf returns that of a command which runs no method.
func offerOf(names ...string) (o offer) {
	for _, name := range names {
		s, _ := settings.Named(name)
		o.settings = append(o.settings, s)
	}
	return o
}

func (o offer) without(names ...string) offer {
	o.settings = slices.DeleteFunc(o.settings, func(s settings.Setting) bool { return slices.Contains(names, s.Name) })
	return o
}

// settingFlags holds the settings of a command line. One that is not given is left to the model's infer block.
type settingFlags struct{ given settings.Values }

func (f *settingFlags) flags() *settingFlags { return f }

// Validate is called by kong.
func (f *settingFlags) Validate() error { return asUsage(f.given.CheckTogether()) }

// asUsage turns a fault in the settings into one in the flags, and leaves any other error as it is.
func asUsage(err error) error {
	if fault, ok := errors.AsType[*settings.Error](err); ok {
		return usagef("%s", fault.ForFlags())
	}
	return err
}

// addSettings gives a command the flags of the settings that it offers.
func addSettings(node *kong.Node, command configurable) {
	given, offer := settings.Values{}, command.offer()
	command.flags().given = given
	for _, s := range offer.settings {
		flag := &kong.Flag{PlaceHolder: s.Placeholder, Group: offer.groupOf(s)}
		flag.Value = &kong.Value{
			Flag: flag, Name: s.Flag(), Help: offer.help(s), Tag: &kong.Tag{},
			Mapper: settingMapper{s, offer.tasks, given},
			Target: reflect.ValueOf(new(string)).Elem(), // kong needs one, but the mapper keeps the value
		}
		node.Flags = append(node.Flags, flag)
	}
}

func (o offer) tasksOf(s settings.Setting) []settings.Task {
	return slices.DeleteFunc(slices.Clone(o.tasks), func(t settings.Task) bool { return !s.Serves(t) })
}

// groupOf returns the heading of a flag in the help.
func (o offer) groupOf(s settings.Setting) *kong.Group {
	tasks := o.tasksOf(s)
	if len(tasks) != 1 {
		return nil
	}
	title := capitalized(tasks[0].String())
	return &kong.Group{Key: title, Title: title}
}

func (o offer) help(s settings.Setting) string {
	help := capitalized(s.Help)
	if choices := s.Type.Choices(o.tasks...); choices != nil {
		help += ": " + strings.Join(choices, ", ")
	}
	if users := s.Users(o.tasksOf(s)...); users != "" {
		help += ". For " + users
	}
	return fmt.Sprintf("%s (default: %s).", help, cmp.Or(s.Default, s.Otherwise))
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// A settingMapper reads the flag of one setting.
type settingMapper struct {
	setting settings.Setting
	tasks   []settings.Task
	given   settings.Values
}

func (m settingMapper) IsBool() bool { return m.setting.Type.IsSwitch() }

func (m settingMapper) Decode(ctx *kong.DecodeContext, _ reflect.Value) error {
	text := "true"
	switch {
	case m.IsBool() && ctx.Scan.Peek().Type != kong.FlagValueToken:
	case m.setting.Type.IsFile():
		if err := ctx.Scan.PopValueInto("file", &text); err != nil {
			return err
		}
	default:
		text = nextWord(ctx)
	}
	value, err := m.setting.Type.Parse(text, m.tasks...)
	if err != nil {
		return fmt.Errorf("expected %s, but got %q", m.setting.Type.Range(m.tasks...), text)
	}
	m.given[m.setting.Name] = value
	return nil
}

// level returns the mass of intervals that was asked for, or 0.
func (f *settingFlags) level() float64 { return f.sampleOptions().Level }

// init returns the name of the file of starting values, or "".
func (f *settingFlags) init() string { return f.given["init"] }

// sampleOptions returns the flags as the library takes them.
func (f *settingFlags) sampleOptions() mcl.SampleOptions {
	o := mcl.SampleOptions{Init: fileSource(f.init()), Override: f.given.Names()}
	settings.Store(&o, f.given)
	return o
}

// fitOptions returns the flags as the library takes them.
func (f *settingFlags) fitOptions() mcl.FitOptions {
	o := mcl.FitOptions{Init: fileSource(f.init()), Override: f.given.Names()}
	settings.Store(&o, f.given)
	return o
}

// isSeeded reports whether a flag or the infer block decides the seed.
func (f *settingFlags) isSeeded(m *modelFile) bool {
	return f.given.Has("seed") || m.Defaults().Seed != 0
}

// setSeed acts as the flag --seed does.
func (f *settingFlags) setSeed(seed uint64) { f.given["seed"] = strconv.FormatUint(seed, 10) }

// seed returns the one seed of all the command's steps. If nothing decides it, it chooses one and prints it.
func (f *settingFlags) seed(c *console, m *modelFile) uint64 {
	if !f.isSeeded(m) {
		chosen := randomSeed()
		c.say(plain, "seed:", fmt.Sprintf("%d (--seed %[1]d repeats this run)", chosen))
		f.setSeed(chosen)
	}
	if f.given.Has("seed") {
		return f.sampleOptions().Seed
	}
	return m.Defaults().Seed
}

// randomSeed returns a seed that is short enough to type.
func randomSeed() uint64 { return 1 + rand.Uint64N(999_999_999) }

// seedFlag is for commands that draw random numbers, and have no other setting.
type seedFlag struct{ settingFlags }

func (*seedFlag) offer() offer { return offerOf("seed") }

// samplingFlags is for commands that sample a posterior.
type samplingFlags struct {
	settingFlags
	Quiet bool `short:"q" help:"Show no progress, and no verdict unless it is bad."`
}

func (*samplingFlags) offer() offer { return offerFor(settings.Sampling) }

// fittingFlags is for commands that maximise.
type fittingFlags struct {
	settingFlags
	Quiet bool `short:"q" help:"Show no verdict unless it is bad."`
}

// Only fit has estimates, with intervals.
func (*fittingFlags) offer() offer { return offerFor(settings.Fitting).without("profile", "level") }

// options returns the options of the search. It chooses a seed only for work that is random by design.
func (f *fittingFlags) options(c *console, m *modelFile, random bool) (mcl.FitOptions, error) {
	o, err := m.ResolveFit(f.fitOptions())
	if err == nil && (random || o.Method == "climb" || o.Starts > 1) {
		o.Seed = f.seed(c, m)
	}
	return o, err
}
