package cli

import (
	"cmp"

	"github.com/mcl-lang/mcl"
)

type surfCommand struct {
	tableFlags
	Drop   amount `required:"" placeholder:"D" help:"How far below its maximum the log density is. 1.92 gives 95% intervals."`
	Points count  `placeholder:"N" help:"Points to find on the surface (default: 1000). A closed curve takes as many as it needs."`
	fittingFlags
}

func (*surfCommand) Help() string {
	return `It prints the surface's extent in each parameter and the volume inside, and --out writes its points.
With two parameters they follow the closed curve in order.

Example:

  mcl surf model.mcl --drop 3 --out contour.csv`
}

func (s *surfCommand) run(c *console) error {
	m, out, err := s.open(c, s.init())
	if err != nil {
		return err
	}
	problem, err := m.bind(c)
	if err != nil {
		return err
	}
	options := mcl.SurfOptions{Drop: float64(s.Drop), Points: int(s.Points)}
	options.FitOptions, err = s.options(c, m, true)
	if err != nil {
		return err
	}
	surface, outcome := problem.Surf(c.ctx, options)
	if surface == nil {
		return outcome
	}
	outcome = cmp.Or(out.writeTable(completenessOf(outcome), surface.Points.WriteCSV), outcome)
	return s.show(c, surface, surface, surface.Verdict, outcome)
}
