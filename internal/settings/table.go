// Package settings has the one table of the settings of sampling and fitting.
//
// The flags, the infer block, the options of the Go API and the identity of a run all follow from it.
// Each source is read into [Values], and [Block.Resolve] lays a caller's values over those of a model.
//
// A new setting needs a row in the table, a field in the options of the root package, and the code that
// reads that field. A field of the same name in [infer.Options] is filled in too.
package settings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/infer"
)

// A Setting is one row of the table.
type Setting struct {
	// Name is that in the infer block. The flag has hyphens for its underscores.
	Name string
	// Field is that in a struct of options. Negated says that it holds the opposite.
	Field   string
	Negated bool
	Type    Type
	// Samplers and Optimisers list the methods that use the setting.
	Samplers, Optimisers []string
	// Tunes says that a value suits one method, and is not carried from the block's method to another.
	Tunes bool
	// Replaces names a setting that has no effect beside this one.
	Replaces string
	Changes  Effect
	// Default is the value that is taken if none is given. Where no value is, Otherwise says what happens.
	Default, Otherwise string
	// OffByDefault says that the default asks for nothing, so that every method accepts it.
	OffByDefault bool
	// Placeholder stands for the value in Help.
	Placeholder, Help string
}

// An Effect is the most that a setting changes.
type Effect int

const (
	// Result is the draws or the estimates, so a checkpoint serves only one value of the setting.
	Result Effect = iota
	// Target is what they estimate, so results under two values must not be merged.
	Target
	// Pace is only how fast or how far a run goes along the same course, or how it is shown.
	Pace
)

var table = []Setting{
	{
		Name: "method", Field: "Method", Type: methodName, Samplers: samplers, Optimisers: optimisers, Default: Auto,
		Placeholder: "NAME", Help: "the sampler or the optimiser",
	},
	{
		Name: "seed", Field: "Seed", Type: seed, Samplers: samplers, Optimisers: optimisers,
		Placeholder: "N", Help: "decides the random numbers", Otherwise: "chosen, and printed",
	},
	{
		Name: "threads", Field: "Threads", Type: count, Samplers: samplers, Optimisers: optimisers, Changes: Pace,
		Placeholder: "N", Help: "cores to use, which never changes the result", Otherwise: "all",
	},
	{
		Name: "init", Field: "Init", Type: file, Samplers: chains, Optimisers: optimisers,
		Placeholder: "FILE", Help: "starting values for some or all parameters, as JSON",
		Otherwise: "chosen by the method",
	},
	{
		Name: "level", Field: "Level", Type: fraction, Samplers: samplers, Optimisers: optimisers, Changes: Pace,
		Placeholder: "P", Help: "the mass of the intervals", Otherwise: "0.9 for draws, 0.95 for a fit",
	},
	{
		Name: "step", Field: "Step", Type: amount, Samplers: chains, Optimisers: []string{"gd", "climb"},
		Tunes: true, Replaces: "target_accept",
		Placeholder: "SIZE", Help: "fixes the step size, and turns all tuning off", Otherwise: "tuned",
	},
	{
		Name: "chains", Field: "Chains", Type: countTo(infer.MaxChains), Samplers: samplers,
		Default:     strconv.Itoa(infer.DefaultChains),
		Placeholder: "N", Help: "the number of chains, up to " + strconv.Itoa(infer.MaxChains),
	},
	{
		Name: "warmup", Field: "Warmup", Type: count, Samplers: chains,
		Placeholder: "N", Help: "draws of each chain that tune the sampler", Otherwise: "until the chains have mixed",
	},
	{
		Name: "draws", Field: "Draws", Type: count, Samplers: samplers, Replaces: "ess",
		Placeholder: "N", Help: "draws to keep from each chain", Otherwise: "until they have converged",
	},
	{
		Name: "ess", Field: "ESS", Type: amount, Samplers: samplers,
		Placeholder: "N", Help: "the bulk effective sample size to reach", Otherwise: strconv.Itoa(infer.DefaultESS),
	},
	{
		Name: "max_time", Field: "MaxTime", Type: duration, Samplers: samplers, Changes: Pace,
		Placeholder: "TIME", Help: "stops after 30 (seconds), 5m or 1h30m, and judges the draws so far",
		Otherwise: "none",
	},
	{
		Name: "thin", Field: "Thin", Type: count, Samplers: chains,
		Placeholder: "N", Help: "keeps one draw in N", Otherwise: "1, or more if the chains mix slowly",
	},
	{
		Name: "target_accept", Field: "TargetAccept", Type: fraction, Samplers: without(chains, "sgld"), Tunes: true,
		Placeholder: "P", Help: "the acceptance rate that the step is tuned for", Otherwise: "chosen by the method",
	},
	{
		Name: "temperature", Field: "Temperature", Type: amount, Samplers: chains, Changes: Target,
		Default: "1", OffByDefault: true,
		Placeholder: "T", Help: "samples the density to the power 1/T",
	},
	{
		Name: "evidence", Field: "Evidence", Type: truth,
		Samplers: append(infer.WeighingMethods(), "rejection", "importance"), Default: "false", OffByDefault: true,
		Help: "also gives the log of the marginal likelihood, with its standard error",
	},
	{
		Name: "friction", Field: "Friction", Type: amount, Samplers: []string{"baoab", "eqn"}, Tunes: true,
		Placeholder: "RATE", Help: "the friction of the Langevin dynamics", Otherwise: "chosen by the method",
	},
	{
		Name: "momenta", Field: "Momenta", Type: truth, Samplers: []string{"baoab"}, Tunes: true,
		Default: "false", OffByDefault: true, Help: "saves the momenta with the draws, at a fixed step",
	},
	{
		Name: "adjust", Field: "Unadjusted", Negated: true, Type: truth, Samplers: []string{"baoab", "eqn"},
		Tunes: true, Default: "true",
		Help: "makes the draws exact by a Metropolis test; --adjust=false is the textbook scheme",
	},
	{
		Name: "regularize", Field: "Regularize", Type: amount, Samplers: []string{"eqn"}, Tunes: true,
		Placeholder: "ETA", Help: "the weight of the walkers' covariance", Otherwise: "chosen by the method",
	},
	{
		Name: "update_every", Field: "UpdateEvery", Type: count, Samplers: []string{"eqn"}, Tunes: true,
		Placeholder: "N", Help: "transitions that each group of walkers makes in its turn",
		Otherwise: "chosen by the method",
	},
	{
		Name: "bound", Field: "Bound", Type: amount, Samplers: []string{"rejection"}, Tunes: true,
		Placeholder: "M", Help: "the largest ratio of the model's density to the proposal's", Otherwise: "searched for",
	},
	{
		Name: "batch", Field: "Batch", Type: count, Samplers: []string{"sgld"}, Tunes: true, Default: "100",
		Placeholder: "N", Help: "the rows in each minibatch",
	},
	{
		Name: "map", Field: "MAP", Type: truth, Optimisers: optimisers, Changes: Target,
		Default: "false", OffByDefault: true,
		Help: "includes the priors, and so finds the posterior mode",
	},
	{
		Name: "reml", Field: "REML", Type: truth, Optimisers: without(optimisers, Flow), Changes: Target,
		Default: "false", OffByDefault: true,
		Help: "integrates out the coefficients of the mean too, for the restricted likelihood",
	},
	{
		Name: "profile", Field: "Profile", Type: truth, Optimisers: without(optimisers, Flow),
		Default: "false", OffByDefault: true,
		Help: "gives profile likelihood intervals",
	},
	{
		Name: "iterations", Field: "Iterations", Type: count, Optimisers: optimisers,
		Placeholder: "N", Help: "the most iterations of one search", Otherwise: "chosen by the method",
	},
	{
		Name: "tolerance", Field: "Tolerance", Type: amount, Optimisers: optimisers,
		Placeholder: "GAIN", Help: "the gain in log density that is too small to go on for",
		Otherwise: "chosen by the method",
	},
	{
		Name: "starts", Field: "Starts", Type: count, Optimisers: optimisers,
		Placeholder: "N", Help: "searches from N starts, and keeps the best end",
		Otherwise: "as many as the model calls for",
	},
}

// Of returns the settings that some method of the tasks uses, in the order of the table.
func Of(tasks ...Task) []Setting {
	return slices.DeleteFunc(slices.Clone(table), func(s Setting) bool { return !slices.ContainsFunc(tasks, s.Serves) })
}

// Named returns the setting with the given name.
func Named(name string) (Setting, bool) {
	i := slices.IndexFunc(table, func(s Setting) bool { return s.Name == name })
	if i < 0 {
		return Setting{}, false
	}
	return table[i], true
}

// Flag returns the name of the setting's flag, without its leading hyphens.
func (s Setting) Flag() string { return strings.ReplaceAll(s.Name, "_", "-") }

// Methods lists the methods of a task that use the setting.
func (s Setting) Methods(task Task) []string {
	if task == Fitting {
		return s.Optimisers
	}
	return s.Samplers
}

// Serves reports whether some method of the task uses the setting.
func (s Setting) Serves(task Task) bool { return len(s.Methods(task)) > 0 }

func (s Setting) usedBy(task Task, method string) bool {
	return slices.Contains(s.Methods(task), method)
}

func (s Setting) usedByAny(method string) bool {
	return s.usedBy(Sampling, method) || s.usedBy(Fitting, method)
}

// isLeftBehind reports whether a block's value is tuning for its own method, when another runs.
func (s Setting) isLeftBehind(own, method string) bool {
	return s.Tunes && own != method && s.usedByAny(own)
}

// asks reports whether a value asks anything of a method.
func (s Setting) asks(value string) bool {
	return value != "" && (!s.OffByDefault || value != s.Default)
}

// excludes reports whether two settings cannot both have an effect.
func (s Setting) excludes(other Setting) bool {
	return s.Replaces == other.Name || other.Replaces == s.Name
}
