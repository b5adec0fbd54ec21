package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/quadrature"
)

// notes returns a line for each run that is not right or gives a warning.
func (t trial) notes() (lines []string) {
	for _, r := range t.runs {
		if r.Outcome == quadrature.Right && !r.Warned {
			continue
		}
		outcome := r.Outcome
		if r.Warned {
			outcome = "warned"
		}
		line := fmt.Sprintf("%-17s %6d  %-9s %6.2f s  ", t.family, t.seed, outcome, r.seconds)
		if len(t.runs) > 1 {
			line += r.binary + ": "
		}
		lines = append(lines, strings.TrimSpace(line+firstLine(r.Detail))+"\n")
	}
	return lines
}

// firstLine skips the heading that every untrusted run has, for the first of its faults.
func firstLine(message string) string {
	if _, faults, ok := strings.Cut(message, mcl.ErrUntrusted.Error()+":"); ok {
		message = faults
	}
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return line
}

// printTables prints a table for each binary, with a row for each of the families and one for all trials.
func printTables(out io.Writer, families []quadrature.Family, trials []trial) error {
	var text strings.Builder
	for binary, r := range trials[0].runs {
		text.WriteString("\n" + r.binary + "\n")
		text.WriteString("family\tkind\tmodels\tright\t(warned)\tstatus 3\twrong\terror\ttime-out\tunsettled\t")
		text.WriteString("median s\tmax s\ttotal s\n")
		for _, f := range families {
			own := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return t.family != f.Name })
			if len(own) > 0 {
				text.WriteString(row(f.Name, f.Kind, own, binary))
			}
		}
		text.WriteString(row("all", "", trials, binary))
	}
	seconds := 0.0
	for _, t := range trials {
		seconds += t.truthSeconds
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintf(w, "%s\nQuadrature took %.3f s a model.\n", text.String(), seconds/float64(len(trials)))
	return errors.Join(err, w.Flush())
}

func row(name, kind string, trials []trial, binary int) string {
	counts, warned, total := map[quadrature.Outcome]int{}, 0, 0.0
	var seconds []float64
	for _, t := range trials {
		r := t.runs[binary]
		counts[r.Outcome]++
		if r.Warned {
			warned++
		}
		seconds = append(seconds, r.seconds)
		total += r.seconds
	}
	slices.Sort(seconds)
	return fmt.Sprintf("%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%.2f\t%.2f\t%.1f\n", name, kind, len(trials),
		counts[quadrature.Right], warned, counts[quadrature.Untrusted], counts[quadrature.Wrong],
		counts[quadrature.Failed], counts[quadrature.TimedOut], counts[quadrature.Unsettled],
		seconds[len(seconds)/2], seconds[len(seconds)-1], total)
}
