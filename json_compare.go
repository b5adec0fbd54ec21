package mcl

import (
	"github.com/mcl-lang/mcl/diagnostic"
)

type looJSON struct {
	Name       string      `json:"name"`
	ELPD       number      `json:"elpd"`
	SE         number      `json:"se"`
	PLOO       number      `json:"p_loo"`
	Diff       number      `json:"elpd_diff"`
	SEDiff     number      `json:"se_diff"`
	MaxParetoK number      `json:"max_pareto_k"`
	MCSE       number      `json:"mcse"`
	Refits     int         `json:"refits"`
	Pointwise  []pointJSON `json:"pointwise"`
}

type pointJSON struct {
	Observation string `json:"observation"`
	ELPD        number `json:"elpd"`
	ParetoK     number `json:"pareto_k"`
	Method      string `json:"method"`
}

type evidenceJSON struct {
	Name             string `json:"name"`
	LogEvidence      number `json:"log_evidence"`
	LogEvidenceSE    number `json:"log_evidence_se"`
	LogBayesFactor   number `json:"log_bayes_factor"`
	LogBayesFactorSE number `json:"log_bayes_factor_se"`
	Probability      number `json:"probability"`
}

// MarshalJSON gives the fields that the score's comparison has filled in.
func (s Score) MarshalJSON() ([]byte, error) {
	if s.by == ByEvidence {
		return marshal(evidenceJSON{
			s.Name, number(s.LogEvidence), number(s.LogEvidenceSE),
			number(s.LogBayesFactor), number(s.LogBayesFactorSE), number(s.Probability),
		})
	}
	points := make([]pointJSON, min(len(s.Pointwise), len(s.names)))
	for i := range points {
		points[i] = pointJSON{s.Observation(i), number(s.Pointwise[i]), number(s.ParetoK[i]), s.Methods[i]}
	}
	return marshal(looJSON{
		s.Name, number(s.ELPD), number(s.SE), number(s.PLOO), number(s.Diff), number(s.SEDiff), number(s.MaxParetoK),
		number(s.MCSE), s.Refits, points,
	})
}

// MarshalJSON gives what mcl compare --json prints.
func (c Comparison) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Score    Criterion `json:"score"`
		LeaveOut string    `json:"leave_out,omitempty"`
		Outcome  string    `json:"outcome,omitempty"`
		Models   []Score   `json:"models"`
		Notes    []string  `json:"notes"`
		diagnostic.Report
	}{c.Score, c.LeaveOut, c.Outcome, c.Models, list(c.Notes), c.Report()})
}
