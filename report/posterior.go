package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
)

// Posterior writes the page for a set of draws.
func Posterior(w io.Writer, post *mcl.Posterior, about About) error {
	return PosteriorContext(context.Background(), w, post, about)
}

// PosteriorContext is [Posterior] with a context for the sections that need the model and its data.
// If that ends, the page goes without them.
func PosteriorContext(ctx context.Context, w io.Writer, post *mcl.Posterior, about About) error {
	summary := post.Summary()
	if post.Len() == 0 || len(summary) == 0 {
		return errors.New("there are no draws to report on")
	}
	p := &page{
		About: about, Faults: post.Faults, Warnings: post.Warnings, Table: summary.Rows(post.Draws),
		plots: plot.Options{Level: summary.Level()},
		Run: fmt.Sprintf("Chains: %d. Draws in each: %d. Divergences: %d.",
			len(post.Chains), post.Len(), post.Divergences()),
	}
	if post.Method != "" {
		p.Run += fmt.Sprintf(" Method: %s. Seed: %d.", post.Method, post.Seed)
	}
	if post.LogEvidence != nil && post.LogEvidenceSE != nil {
		p.Run += fmt.Sprintf(" Log evidence: %.3f ± %.3f.", *post.LogEvidence, *post.LogEvidenceSE)
	}
	if remark := summary.AngleRemark(); remark != "" {
		p.Notes = append(slices.Clip(p.Notes), remark)
	}
	abridged := slices.ContainsFunc(p.Table, func(row []string) bool { return len(row) == 1 })
	if abridged && len(summary) <= maxRows {
		p.FullTable = summary[:1].Rows(nil)[:1]
		for _, v := range summary {
			p.FullTable = append(p.FullTable, v.Cells())
		}
	}
	varying := slices.DeleteFunc(slices.Clone(summary), func(v posterior.Variable) bool { return v.Constant })
	if len(varying) > 0 {
		if err := p.addPlots(post.Draws, varying); err != nil {
			return err
		}
	}
	observations := p.addChecks(ctx, post, "the posterior")
	p.addLeaveOneOut(ctx, post, observations)
	p.addSensitivity(ctx, post)
	return p.write(w)
}

func namesOf(s posterior.Summary) (names []string) {
	for _, v := range s {
		names = append(names, v.Name)
	}
	return names
}

// worstMixing returns the variables that fall furthest short of the thresholds of convergence,
// or come nearest to doing so.
func worstMixing(s posterior.Summary, count int) []string {
	goal := posterior.Trusted()
	shortfall := func(v posterior.Variable) (worst float64) {
		ratios := []float64{(v.RHat - 1) / (goal.RHat - 1), goal.BulkESS / v.ESSBulk, goal.TailESS / v.ESSTail}
		for _, ratio := range ratios {
			if !math.IsNaN(ratio) {
				worst = max(worst, ratio)
			}
		}
		return worst
	}
	s = slices.Clone(s)
	slices.SortStableFunc(s, func(a, b posterior.Variable) int { return cmp.Compare(shortfall(b), shortfall(a)) })
	return namesOf(s[:min(len(s), count)])
}

const (
	mixingGuide = "Chains that agree overlap in the traces, and have level histograms of ranks. " +
		"Four chains are in colour and any others in grey. Crosses mark divergent draws."
	pairsGuide = "A narrow ridge shows variables that the data cannot tell apart. " +
		"Divergent draws gather where the posterior is hard to explore."
)

func (p *page) addPlots(d *posterior.Draws, varying posterior.Summary) error {
	schema, worst := varying.Schema(d), worstMixing(varying, 3)
	densities := section{Heading: "Top-level variables"}
	mixing := section{Heading: "The variables that mix worst", Guide: mixingGuide}
	density := func(d *posterior.Draws, names ...string) (*plot.Figure, error) {
		return plot.Density(d, plot.Against{}, names...)
	}
	if err := cmp.Or(
		densities.addEach("Density", density, d, schema.NamesOf(schema.TopLevel(9)), 150),
		mixing.addEach("Trace", plot.Trace, d, worst, 150),
		mixing.addEach("Ranks", plot.Ranks, d, worst, 210),
	); err != nil {
		return err
	}
	p.Sections = []section{densities, mixing}
	if len(p.Faults) > 0 { // what went wrong comes first
		slices.Reverse(p.Sections)
	}
	arrays := slices.DeleteFunc(slices.Clone(schema.Vars()), func(v posterior.Var) bool { return len(v.Shape) == 0 })
	intervals := func(names ...string) (*plot.Figure, error) { return p.plots.Intervals(d, names...) }
	err := p.addIntervals(schema, arrays, intervals)
	if err != nil || len(varying) == 1 {
		return err
	}
	return p.addPairs(d, append(schema.NamesOf(schema.TopLevel(3)), worst[0]))
}

// A plotFunc is a kind of plot, such as [plot.Trace].
type plotFunc func(d *posterior.Draws, names ...string) (*plot.Figure, error)

// addEach draws a small figure for each name.
func (s *section) addEach(kind string, draw plotFunc, d *posterior.Draws, names []string, height vg.Length) error {
	for _, name := range names {
		f, err := draw(d, name)
		if err != nil {
			return err
		}
		f.Width, f.Height = figureWidth, height
		f.HideLegend = true
		if err := s.add(kind+" of "+name, f); err != nil {
			return err
		}
	}
	return nil
}

func (p *page) addPairs(d *posterior.Draws, names []string) error {
	f, err := p.plots.Pairs(d, names...)
	if err != nil {
		return err
	}
	f.Width, f.Height = min(f.Width, 400), min(f.Height, 400)
	p.Sections = append(p.Sections, section{Heading: "Pairs", Guide: pairsGuide})
	return p.Sections[len(p.Sections)-1].add("Pairs of the top-level variables and the one that mixes worst", f)
}
