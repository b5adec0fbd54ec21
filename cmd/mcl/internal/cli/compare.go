package cli

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/formats"
	"github.com/mcl-lang/mcl/internal/settings"
)

type compareCommand struct {
	Models []string `arg:"" name:"model" help:"The model files."`
	dataFlags
	Score     string   `enum:"loo,future,evidence" default:"loo" placeholder:"NAME" help:"loo (default), future or evidence."`
	LeaveOut  string   `placeholder:"COLUMN" help:"Leave out all the rows that share a label in this column."`
	Outcome   string   `placeholder:"NAME" help:"Score only this outcome."`
	Out       string   `short:"o" placeholder:"FILE" help:"Write the score of each observation to this table."`
	DrawsFrom []string `sep:"none" placeholder:"FILE" help:"Read a model's draws, in place of sampling. Give it once for each model, in their order."`
	jsonFlag
	samplingFlags

	rivals []*modelFile // the Models, if the REPL has found them
}

func (*compareCommand) offer() offer { return offerFor(settings.Sampling).without("level") }

func (*compareCommand) Help() string {
	return `elpd estimates how well a model predicts observations that it has not seen: higher is better, and a
difference matters if it is several times se_diff. Where Pareto k is high, effects are integrated out or
the model is fitted again, and a note says so.

--score future predicts each row from those before it, after the first fifth of the rows.

--score evidence ranks by the marginal likelihood, and gives Bayes factors. It needs proper priors, and
depends on how wide they are.

Example:

  mcl compare simple.mcl grouped.mcl --data table.csv`
}

func (k *compareCommand) run(c *console) error {
	if k.DrawsFrom != nil && len(k.DrawsFrom) != len(k.Models) {
		return usagef("give --draws-from once for each model: there are %s and %s",
			counted(len(k.Models), "model"), counted(len(k.DrawsFrom), "file"))
	}
	if err := cmp.Or(k.checkScore(), k.checkSampled()); err != nil {
		return err
	}
	reusesDraws := k.samplerFlag() == "" && !k.byEvidence()
	k.given["evidence"] = strconv.FormatBool(k.byEvidence()) // whatever an infer block says
	options := mcl.CompareOptions{
		Score: mcl.Criterion(k.Score), LeaveOut: k.LeaveOut, Outcome: k.Outcome, Sample: k.sampleOptions(),
	}
	candidates, files, err := k.candidates(c, reusesDraws)
	if err != nil {
		return err
	}
	inputs := slices.Clone(k.DrawsFrom)
	for _, m := range files {
		inputs, options.Data = m.inputs(inputs...), append(options.Data, m.sources()...)
	}
	out, err := c.newOutput(k.Out, inputs...)
	if err != nil {
		return err
	}
	if k.DrawsFrom == nil { // saved draws give the same result each time
		options.Sample.Seed = k.seed(c, files[0])
	}
	bar := c.newProgressBar(k.Quiet)
	options.Sample.Progress = func(p mcl.Progress) { bar.show("sampling", p.Draws, p.Planned) }
	options.Refitting = func(done, total int) { bar.show("refitting", done, total) }
	comparison, outcome := mcl.Compare(c.ctx, candidates, options)
	bar.clear()
	if comparison == nil {
		return outcome
	}
	kinds := formats.ColumnKinds{"model": formats.Text, "observation": formats.Text, "method": formats.Text}
	if err := out.withKinds(kinds).write(comparison.WriteCSV); err != nil {
		return err
	}
	c.note(comparison.Notes...)
	if k.JSON {
		err = c.printJSON(comparison)
	} else {
		err = c.print(comparison.String())
	}
	if err != nil {
		return err
	}
	return c.verdict(comparison.Verdict, outcome)
}

// candidates loads the models, with any saved draws, or any that the REPL holds if those will do.
func (k *compareCommand) candidates(
	c *console, reusesDraws bool,
) (candidates []mcl.Candidate, files []*modelFile, _ error) {
	for i, name := range k.Models {
		m, err := k.model(i)
		if err != nil {
			return nil, nil, err
		}
		candidate := mcl.Candidate{Name: name}
		candidate.Problem, err = m.bind(c)
		if err != nil {
			return nil, nil, err
		}
		switch {
		case k.DrawsFrom != nil:
			candidate.Posterior, err = judgeDraws(c, k.DrawsFrom[i])
		case m.post != nil && reusesDraws:
			candidate.Posterior = m.post
		default:
			_, err = m.ResolveSample(k.sampleOptions()) // before any model is sampled
		}
		if err != nil {
			return nil, nil, err
		}
		candidates, files = append(candidates, candidate), append(files, m)
	}
	return candidates, files, nil
}

func (k *compareCommand) model(i int) (*modelFile, error) {
	if k.rivals != nil {
		return k.rivals[i], nil
	}
	return k.compileFile(k.Models[i])
}

func (k *compareCommand) byEvidence() bool { return mcl.Criterion(k.Score) == mcl.ByEvidence }

// checkScore refuses the flags that are at odds with the score.
func (k *compareCommand) checkScore() error {
	switch {
	case !k.byEvidence() && k.given["evidence"] == "true":
		return usagef("cross-validation does not use --evidence: to rank by the evidence, give --score evidence")
	case k.byEvidence() && k.given["evidence"] == "false":
		return usagef("--score evidence cannot be used together with --evidence=false")
	case k.byEvidence() && k.DrawsFrom != nil:
		return usagef("--score evidence must sample the models, since a file of draws does not record the evidence: " +
			"leave out --draws-from")
	case k.byEvidence() && cmp.Or(k.Outcome, k.Out) != "":
		return usagef("--score evidence scores all the observations at once, so it takes neither --outcome nor --out")
	case k.LeaveOut != "" && mcl.Criterion(k.Score) != mcl.ByLOO:
		return usagef("--leave-out cannot be used together with --score %s", k.Score)
	}
	return nil
}

// checkSampled refuses the flags of a sampler where only refits run.
func (k *compareCommand) checkSampled() error {
	if flag := k.samplerFlag(); flag != "" && k.DrawsFrom != nil {
		return usagef("--%s is for sampling, but with --draws-from nothing is sampled that would use it", flag)
	}
	return nil
}

// samplerFlag returns a flag that was given and that refits have no use for, or "".
func (k *compareCommand) samplerFlag() string {
	ofRefits := []string{"seed", "threads", "max_time", "ess", "target_accept"}
	for _, s := range k.offer().settings {
		if k.given.Has(s.Name) && !slices.Contains(ofRefits, s.Name) {
			return s.Flag()
		}
	}
	return ""
}

// judgeDraws reads saved draws, and notes in them any reason not to trust them.
func judgeDraws(c *console, name string) (*mcl.Posterior, error) {
	draws, err := readDraws(c.ctx, name)
	if err != nil {
		return nil, err
	}
	post, err := mcl.Summarize(c.ctx, draws)
	if errors.Is(err, mcl.ErrUntrusted) {
		return post, nil
	}
	return post, err
}
