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
	type extent struct {
		Name     string `json:"name"`
		Estimate number `json:"estimate"`
		Lo       number `json:"lo"`
		Hi       number `json:"hi"`
	}
	extents := []extent{}
	for _, e := range surface.Extents {
		extents = append(extents, extent{e.Name, number(e.Estimate), number(e.Lo), number(e.Hi)})
	}
	var length *number
	if len(surface.Points.Columns) == 2 {
		length = new(number(surface.Length))
	}
	outcome = cmp.Or(out.writeTable(completenessOf(outcome), surface.Points.WriteCSV), outcome)
	return s.show(c, surface, struct {
		Seed        uint64  `json:"seed"`
		LogVolume   number  `json:"log_volume"`
		LogVolumeSE number  `json:"log_volume_se"`
		MaxError    number  `json:"max_error"`
		Length      *number `json:"length,omitempty"`
		verdictJSON
		Variables []extent `json:"variables"`
	}{
		options.Seed, number(surface.LogVolume), number(surface.LogVolumeSE), number(surface.MaxError), length,
		newVerdictJSON(surface.Verdict), extents,
	}, surface.Verdict, outcome)
}
