package cli

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/mcl-lang/mcl"
)

type compareCommand struct {
	Models []string `arg:"" name:"model" help:"The model files."`
	dataFlags
	Score     string   `enum:"loo,evidence" default:"loo" placeholder:"NAME" help:"Rank by loo (default) or evidence."`
	DrawsFrom []string `sep:"none" placeholder:"FILE" help:"Read a model's draws, in place of sampling. Give it once for each model, in their order."`
	jsonFlag
	samplingFlags
}

func (*compareCommand) Help() string {
	return `elpd estimates how well a model predicts observations that it has not seen: higher is better, and a
difference matters if it is several times se_diff.

--score evidence ranks by the marginal likelihood, and gives Bayes factors. It needs proper priors, and
depends on how wide they are.

Example:

  mcl compare simple.mcl grouped.mcl --data table.csv`
}

func (k *compareCommand) run(c *console) (err error) {
	if k.DrawsFrom != nil && len(k.DrawsFrom) != len(k.Models) {
		return usagef("give --draws-from once for each model: there are %s and %s",
			counted(len(k.Models), "model"), counted(len(k.DrawsFrom), "file"))
	}
	if err := cmp.Or(k.checkScore(), k.checkSampled()); err != nil {
		return err
	}
	k.given["evidence"] = strconv.FormatBool(k.byEvidence()) // whatever an infer block says
	candidates := make([]mcl.Candidate, len(k.Models))
	options := mcl.CompareOptions{Score: mcl.Criterion(k.Score), Sample: k.sampleOptions()}
	var first *modelFile
	for i, name := range k.Models {
		m, err := k.compileFile(name)
		if err != nil {
			return err
		}
		candidates[i].Problem, err = m.bind(c)
		if err != nil {
			return err
		}
		if k.DrawsFrom != nil {
			candidates[i].Posterior, err = judgeDraws(c, k.DrawsFrom[i])
		} else {
			_, err = m.ResolveSample(options.Sample) // before any model is sampled
		}
		if err != nil {
			return err
		}
		first = cmp.Or(first, m)
	}
	if k.DrawsFrom == nil {
		options.Sample.Seed = k.seed(c, first)
	}
	bar := c.newProgressBar(k.Quiet)
	options.Sample.Progress = func(p mcl.Progress) { bar.show("sampling", p.Draws, p.Planned) }
	comparison, outcome := mcl.Compare(c.ctx, candidates, options)
	bar.clear()
	if comparison == nil {
		return outcome
	}
	if k.JSON {
		err = c.printJSON(comparisonJSON(comparison))
	} else {
		err = c.print(comparison.String())
	}
	if err != nil {
		return err
	}
	return c.verdict(comparison.Verdict, outcome)
}

func (k *compareCommand) byEvidence() bool { return mcl.Criterion(k.Score) == mcl.ByEvidence }

// checkScore refuses the flags that are at odds with the score.
func (k *compareCommand) checkScore() error {
	switch {
	case !k.byEvidence() && k.given["evidence"] == "true":
		return usagef("leave-one-out does not use --evidence: to rank by the evidence, give --score evidence")
	case k.byEvidence() && k.given["evidence"] == "false":
		return usagef("--score evidence cannot be used together with --evidence=false")
	case k.byEvidence() && k.DrawsFrom != nil:
		return usagef("--score evidence must sample the models, since a file of draws does not record the evidence: " +
			"leave out --draws-from")
	}
	return nil
}

// checkSampled refuses the flags of a sampler where none runs.
func (k *compareCommand) checkSampled() error {
	for _, s := range k.offer().settings {
		if k.DrawsFrom != nil && k.given.Has(s.Name) && s.Name != "seed" && s.Name != "threads" {
			return usagef("--%s is for sampling, but with --draws-from nothing is sampled", s.Flag())
		}
	}
	return nil
}

// judgeDraws reads saved draws, and notes in them any reason not to trust them.
func judgeDraws(c *console, name string) (*mcl.Posterior, error) {
	draws, err := readDraws(name)
	if err != nil {
		return nil, err
	}
	post, err := mcl.Summarize(c.ctx, draws)
	if errors.Is(err, mcl.ErrUntrusted) {
		return post, nil
	}
	return post, err
}

type looJSON struct {
	Name       string `json:"name"`
	ELPD       number `json:"elpd"`
	SE         number `json:"se"`
	PLOO       number `json:"p_loo"`
	Diff       number `json:"elpd_diff"`
	SEDiff     number `json:"se_diff"`
	MaxParetoK number `json:"max_pareto_k"`
}

type evidenceJSON struct {
	Name             string `json:"name"`
	LogEvidence      number `json:"log_evidence"`
	LogEvidenceSE    number `json:"log_evidence_se"`
	LogBayesFactor   number `json:"log_bayes_factor"`
	LogBayesFactorSE number `json:"log_bayes_factor_se"`
	Probability      number `json:"probability"`
}

func scoreJSON(s mcl.Score, by mcl.Criterion) any {
	if by == mcl.ByEvidence {
		return evidenceJSON{
			s.Name, number(s.LogEvidence), number(s.LogEvidenceSE),
			number(s.LogBayesFactor), number(s.LogBayesFactorSE), number(s.Probability),
		}
	}
	return looJSON{
		s.Name, number(s.ELPD), number(s.SE), number(s.PLOO), number(s.Diff), number(s.SEDiff), number(s.MaxParetoK),
	}
}

func comparisonJSON(c *mcl.Comparison) any {
	var models []any
	for _, s := range c.Models {
		models = append(models, scoreJSON(s, c.Score))
	}
	return struct {
		Score  mcl.Criterion `json:"score"`
		Models []any         `json:"models"`
		verdictJSON
	}{c.Score, models, newVerdictJSON(c.Verdict)}
}
