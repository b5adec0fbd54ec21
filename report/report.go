// Package report writes a posterior or a fit as one HTML page that needs no scripts and no network.
// The verdict comes first, then the model, the table and the plots that matter.
package report

import (
	"bufio"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
)

// About says what a result came from. All of it is optional.
type About struct {
	Title  string
	Source string   // the text of the model
	Notes  []string // such as those of Problem.Notes
	// Problem lets the page check the result against the data, and judge leave-one-out.
	Problem *mcl.Problem
}

//go:embed page.html
var layout string

// maxRows is the length of the full table, past which the file of results serves better.
const maxRows = 5000

// A page is what the layout is filled from.
type page struct {
	About
	Run              string
	Faults, Warnings []string
	Table, FullTable [][]string // headings first
	AfterTable       string
	Sections         []section
	// plots has the options that every figure is drawn with.
	plots plot.Options
}

// A section is some figures under a heading that says how to read them.
type section struct {
	Heading, Guide string
	Findings       []string
	Table          [][]string
	Figures        []figure
}

type figure struct {
	Description string
	SVG         template.HTML
}

// Figures are narrow enough for a phone, and stand side by side on a wider screen.
const figureWidth = 260

// add puts a figure at the end of the section.
func (s *section) add(description string, f *plot.Figure) error {
	var svg strings.Builder
	if err := f.Write(&svg, plot.SVG); err != nil {
		return err
	}
	s.Figures = append(s.Figures, figure{description, template.HTML(svg.String())}) // package plot escapes its labels
	return nil
}

// addIntervals draws each of the first few scalars and arrays on a scale of its own.
func (p *page) addIntervals(
	schema *posterior.Schema, vars []posterior.Var, draw func(names ...string) (*plot.Figure, error),
) error {
	const maxArrays, maxElements = 9, 30
	s := section{Heading: "Intervals"}
	for _, v := range vars[:min(len(vars), maxArrays)] {
		all := schema.NamesOf(v.Columns)
		f, err := draw(all[:min(len(all), maxElements)]...)
		if err != nil {
			return err
		}
		f.Width = figureWidth
		if len(all) > maxElements {
			f.Title = fmt.Sprintf("the first %d of %d", maxElements, len(all))
		}
		if err := s.add("Intervals of "+v.Name, f); err != nil {
			return err
		}
	}
	if len(s.Figures) > 0 {
		p.Sections = append(p.Sections, s)
	}
	return nil
}

// write parses the layout only now, so that a program pays for it only when it makes a report.
func (p *page) write(w io.Writer) error {
	parsed, err := template.New("page").Parse(layout)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(w)
	return cmp.Or(parsed.Execute(buffer, p), buffer.Flush())
}
