package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/posterior"
)

const sensitivityGuide = "The figures say how fast a posterior moves as the priors, or the likelihood, are raised to " +
	"a power. Below %g it hardly does. A prior that outweighs the data may be meant to; one that pulls against " +
	"the data deserves a second look."

// addSensitivity lists the elements that the priors matter most to.
func (p *page) addSensitivity(ctx context.Context, post *mcl.Posterior) {
	const mostRows = 20
	p.addFallible(ctx, "How much the priors matter", func(ctx context.Context, s *section) error {
		all, err := p.Problem.Sensitivity(ctx, post)
		if err != nil {
			return err
		}
		slices.SortStableFunc(all, func(a, b posterior.Sensitivity) int { return cmp.Compare(b.Prior, a.Prior) })
		s.Guide = fmt.Sprintf(sensitivityGuide, posterior.Sensitive)
		s.Table = [][]string{{"name", "prior", "likelihood", "finding"}}
		sensitive := 0
		for i, e := range all {
			if e.Finding() != "" {
				sensitive++
			}
			if i < mostRows {
				s.Table = append(s.Table,
					[]string{e.Name, table.ToPlaces(e.Prior, 3), table.ToPlaces(e.Likelihood, 3), e.Finding()})
			}
		}
		s.Findings = []string{fmt.Sprintf("The priors matter to %d of %d elements.", sensitive, len(all))}
		return nil
	})
}
