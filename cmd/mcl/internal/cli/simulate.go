package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/formats"
)

type simulateCommand struct {
	modelFlags
	seedFlag
	Out   string `short:"o" placeholder:"FILE" help:"Write the data to this file: a table if it ends in .csv, .csv.gz or .parquet, and otherwise JSON (default: standard output)."`
	JSON  bool   `help:"With --out, print the seed and the parameters as one JSON object."`
	Quiet bool   `short:"q" help:"Do not list the parameters."`
}

func (*simulateCommand) Help() string {
	return `--set fixes parameters as well as sizes and other data. The other parameters are drawn from their
priors, and predictors come from the data files.

Example:

  mcl simulate model.mcl --set N=100 --set sigma=2 --out fake.csv`
}

func (s *simulateCommand) run(c *console) error {
	m, err := s.compile()
	if err != nil {
		return err
	}
	if len(s.Data) == 0 { // the file that the model names may be the one to be made
		m.dataFiles = slices.DeleteFunc(m.dataFiles, func(name string) bool {
			_, err := os.Stat(formats.Path(name))
			return errors.Is(err, fs.ErrNotExist)
		})
	}
	out, err := c.newOutput(cmp.Or(s.Out, "-"), m.inputs()...)
	if err != nil {
		return err
	}
	seed := s.seed(c, m)
	simulation, err := m.Simulate(c.ctx, seed, m.sources()...)
	if err != nil {
		return err
	}
	write := simulation.WriteJSON
	if formats.IsTable(s.Out) {
		write = simulation.WriteCSV
		scalars := simulation.Scalars()
		for _, name := range slices.Sorted(maps.Keys(scalars)) {
			simulation.Notes = append(simulation.Notes,
				"a table has no place for "+name+": read it back with --set "+name+"="+scalars[name])
		}
	}
	if err := out.withKinds(simulatedKinds(simulation)).write(write); err != nil {
		return err
	}
	c.note(simulation.Notes...)
	c.warn(simulation.Warnings...)
	if s.JSON && c.stdout != c.stderr {
		truth := *simulation
		truth.Data = nil // it has gone to the file
		return c.printJSON(truth)
	}
	if s.Quiet || simulation.Parameters == nil {
		return nil
	}
	return c.print(simulation.String())
}

// simulatedKinds names the columns of simulated data that are text.
func simulatedKinds(simulation *mcl.Simulation) formats.ColumnKinds {
	kinds := formats.ColumnKinds{}
	for _, v := range simulation.Data {
		if v.Labels != nil || slices.Contains(simulation.Dates, v.Name) {
			kinds[v.Name] = formats.TextOrNA
		}
	}
	return kinds
}
