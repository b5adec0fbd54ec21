package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/table"
)

type scanCommand struct {
	tableFlags
	Over []axis `required:"" sep:"none" placeholder:"NAME=LO:HI:COUNT" help:"A parameter and its evenly spaced values. Give one or two."`
	fittingFlags
}

// An axis is NAME=LO:HI:COUNT.
type axis mcl.Axis

func (a *axis) UnmarshalText(text []byte) error {
	at := strings.LastIndex(string(text), "=") // a label may hold one too
	if parts := strings.Split(string(text[at+1:]), ":"); at > 0 && len(parts) == 3 {
		lo, loErr := strconv.ParseFloat(parts[0], 64)
		hi, hiErr := strconv.ParseFloat(parts[1], 64)
		count, countErr := strconv.Atoi(parts[2])
		*a = axis{Name: string(text[:at]), Lo: lo, Hi: hi, Count: count}
		if cmp.Or(loErr, hiErr, countErr) == nil && count > 0 {
			return nil
		}
	}
	return fmt.Errorf("expected NAME=LO:HI:COUNT, but got %q", text)
}

func (*scanCommand) Help() string {
	return `At each point the other parameters are at their best. The grid is printed as CSV, unless --out or --json
is given.

Example:

  mcl scan model.mcl --over a=-1:1:41 --over 'b[2]=0:5:51' --out grid.csv`
}

func (s *scanCommand) run(c *console) error {
	if len(s.Over) > 2 {
		return usagef("--over may be given once or twice")
	}
	if s.Out == "" && !s.JSON {
		s.Out = "-"
	}
	m, out, err := s.open(c, s.init())
	if err != nil {
		return err
	}
	var options mcl.ScanOptions
	options.FitOptions, err = s.options(c, m, false)
	if err != nil {
		return err
	}
	for _, a := range s.Over {
		options.Over = append(options.Over, mcl.Axis(a))
	}
	problem, err := m.bind(c)
	if err != nil {
		return err
	}
	scan, outcome := problem.Scan(c.ctx, options)
	if scan == nil || len(scan.Rows) == 0 {
		return outcome
	}
	row := scan.Rows[scan.Best]
	text := &strings.Builder{}
	fmt.Fprintf(text, "best of %s, with log density %.10g:", counted(len(scan.Rows), "point"), row[len(row)-1])
	for i, value := range row[:len(row)-1] {
		fmt.Fprintf(text, "\n  %s = %.8g", table.Printable(scan.Columns[i]), value)
	}
	outcome = cmp.Or(out.writeTable(completenessOf(outcome), scan.WriteCSV), outcome)
	return s.show(c, text, scan, scan.Verdict, outcome)
}
