package mcl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// PredictOptions adjusts a prediction. The zero value predicts the problem's own rows.
type PredictOptions struct {
	// New holds the rows to predict. They may lack the outcomes, and may have labels that the problem has not seen.
	New []Source
	// Expected gives the mean of each outcome in place of a draw, or for labels the probability of each.
	// NoReplicates leaves the outcomes out, so that only the predict block remains.
	Expected, NoReplicates bool
	// Draws is the most draws to use, over all chains. By default all are used that fit in MaxBytes.
	Draws int
	// Level is the mass of the intervals in the summary. By default it is that of the draws.
	Level float64
	// MaxBytes bounds the memory for the predictions, by default to a quarter of the context's limit, or 1 GiB.
	MaxBytes int64
	// Seed decides the predictions, whatever Threads is.
	Seed    uint64
	Threads int // all cores by default
}

// Predict runs the predict block and replicates the observations, once for each draw. The
// draws must pass [Problem.CheckDraws], and are matched to the model by name. Replicates bear the observed
// names, such as y[3]. The result has no verdict of its own: any faults of the draws are among its warnings.
func (p *Problem) Predict(ctx context.Context, post *Posterior, options PredictOptions) (*Posterior, error) {
	request, end, err := options.request()
	defer end()
	if err != nil {
		return nil, err
	}
	return p.predictWarning(ctx, post, options, func(ctx context.Context) (*generate.Predictions, error) {
		return generate.Predict(ctx, p.trace, post.Names, request)
	})
}

func (o PredictOptions) maxBytes(ctx context.Context) int64 {
	return cmp.Or(o.MaxBytes, memory.Limit(ctx)/4)
}

// request also returns what ends the use of the new rows.
func (o PredictOptions) request() (_ generate.Request, end func(), err error) {
	fresh, end := lease(o.New...)
	r := generate.Request{New: fresh.data}
	switch {
	case len(fresh.set) > 0:
		err = errors.New("new rows must come from Data or a File, not a Set")
	case o.Expected && o.NoReplicates:
		err = errors.New("the outcomes cannot be both expected and left out")
	case o.Expected:
		r.Outcomes = generate.Means
	case o.NoReplicates:
		r.Outcomes = generate.Nothing
	}
	return r, end, err
}

// predictWarning is predict, with the faults of the draws among the warnings.
func (p *Problem) predictWarning(
	ctx context.Context, post *Posterior, o PredictOptions,
	prepare func(context.Context) (*generate.Predictions, error),
) (*Posterior, error) {
	predicted, err := p.predict(ctx, post, o, prepare)
	if err != nil {
		return nil, err
	}
	predicted.Diagnose(post.Diagnostics.Faults().AsWarnings("the draws have failed their checks: ")...)
	return predicted, nil
}

// Evaluate runs statements for each draw, as if they ended the predict block, and returns the value of the last one.
func (p *Problem) Evaluate(ctx context.Context, post *Posterior, statements string, seed uint64) (*Posterior, error) {
	return p.predict(ctx, post, PredictOptions{Seed: seed}, func(ctx context.Context) (*generate.Predictions, error) {
		return generate.Evaluate(ctx, p.trace, post.Names, "eval", statements)
	})
}

// predict checks the draws, and evaluates at them the predictions that prepare returns.
func (p *Problem) predict(
	ctx context.Context, post *Posterior, o PredictOptions,
	prepare func(context.Context) (*generate.Predictions, error),
) (*Posterior, error) {
	return guard.Cancellable(ctx, p.scope, func(ctx context.Context) (*Posterior, error) {
		found, err := p.accept(post, posterior.ForPredicting)
		if err != nil {
			return nil, err
		}
		predictions, err := prepare(ctx)
		if err != nil {
			return nil, err
		}
		r, err := predictions.Run(ctx, post.Draws, generate.RunOptions{
			Draws: o.Draws, MaxBytes: o.maxBytes(ctx), Seed: o.Seed, Threads: threadsOrAll(o.Threads),
		})
		if err != nil {
			return nil, err
		}
		result := &Posterior{Draws: r.Draws, Seed: o.Seed, Thin: r.Thin, Notes: predictions.Notes}
		result.Diagnose(slices.Concat(predictions.Warnings, found, r.Warnings)...)
		result.setSummary(r.Summary)
		if level := cmp.Or(o.Level, post.level); level != 0 {
			err = result.SetLevel(level)
		}
		return result, err
	})
}

// Observed returns the observations under the names that [Problem.Predict] gives their
// replicates, and on the same scale. Those that are missing are left out.
func (p *Problem) Observed(ctx context.Context) (map[string]float64, error) {
	return guard.Cancellable(ctx, p.scope, func(ctx context.Context) (map[string]float64, error) {
		return generate.Observed(ctx, p.trace)
	})
}

// A Simulation is a data set that was drawn from a model. It is a [Source], so a model can be bound to it.
type Simulation struct {
	// Data has what the data block reads, under the names that it reads them by.
	Data []Variable
	// Dates names those of Data whose values are days since 1970-01-01, and are written as dates.
	Dates []string
	// Parameters has the values that the data was drawn at, and Elements names all their elements.
	Parameters      []Variable
	Elements        []string
	Notes, Warnings []string
	Seed            uint64

	decimal byte // the mark that the model states, or 0
}

// Simulate draws the outcomes of the likelihood. The sources give the predictors and the sizes.
// A [Set] can also fix parameters; the others are drawn from their priors.
func (m *Model) Simulate(ctx context.Context, seed uint64, from ...Source) (*Simulation, error) {
	s, end := lease(from...)
	defer end()
	program, scope := m.scoped()
	r, err := guard.Cancellable(ctx, scope, func(ctx context.Context) (*generate.Simulation, error) {
		design, err := program.Design(ctx, s.data, s.set)
		if err != nil {
			return nil, err
		}
		return generate.Simulate(ctx, design, rand.New(rand.NewPCG(seed, 0x73696d756c617465)))
	})
	if err != nil {
		return nil, err
	}
	result := &Simulation{
		Parameters: convert(r.Parameters, variableOf), Elements: model.Schema(r.Parameters).Names(),
		Notes: r.Notes, Warnings: r.Warnings, Seed: seed, decimal: r.Data.Decimal,
	}
	for _, v := range r.Data.Variables {
		result.Data = append(result.Data, Variable{v.Name, Array{v.Shape, v.Values}, v.Labels})
		if v.IsDate {
			result.Dates = append(result.Dates, v.Name)
		}
	}
	return result, nil
}

func (s *Simulation) output() data.Output {
	variables := convert(s.Data, func(v Variable) data.Variable {
		isDate := slices.Contains(s.Dates, v.Name)
		return data.Variable{Name: v.Name, Shape: v.Shape, Values: v.Values, Labels: v.Labels, IsDate: isDate}
	})
	return data.Output{Variables: variables, Decimal: s.decimal}
}

// WriteJSON writes the data as one object, with labels and dates as text, and numbers that read back exactly.
func (s *Simulation) WriteJSON(w io.Writer) error { return s.output().WriteJSON(w) }

// WriteCSV writes the data as a table, without its [Simulation.Scalars]. The rest must be equally long vectors.
func (s *Simulation) WriteCSV(w io.Writer) error { return s.output().WriteCSV(w) }

// Scalars returns the lone numbers of the data, which a table has no place for.
func (s *Simulation) Scalars() Set { return s.output().Scalars() }

func (s *Simulation) addTo(to *sources) {
	if s == nil {
		return
	}
	to.data = append(to.data, data.File("the simulation", func() (io.ReadCloser, error) {
		var text bytes.Buffer
		return io.NopCloser(&text), s.WriteJSON(&text)
	}))
}
