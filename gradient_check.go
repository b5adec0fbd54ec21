package mcl

import (
	"context"
	"math/rand/v2"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/gradcheck"
	"github.com/mcl-lang/mcl/internal/model"
)

// A GradientCheck compares the gradient that the sampler uses with finite differences.
type GradientCheck struct {
	// Checked is the number of unconstrained coordinates, out of Coordinates, in which
	// the differences were precise enough to tell.
	Checked, Coordinates int
	// Error is the largest difference that their own error does not explain, relative to
	// the derivative, and Parameter is where it lies.
	Error     float64
	Parameter string
}

// Agrees reports whether the difference is no more than the method explains.
func (c GradientCheck) Agrees() bool { return c.Error < gradcheck.Tolerance }

// CheckGradient makes the comparison at a point where a chain could start.
// It refuses a model that is too large for [Problem.Sample] with its default options.
func (p *Problem) CheckGradient(ctx context.Context, seed uint64, init Source) (GradientCheck, error) {
	return borrowing(ctx, p, &init, func(ctx context.Context) (GradientCheck, error) {
		return p.checkGradient(ctx, seed, init)
	})
}

func (p *Problem) checkGradient(ctx context.Context, seed uint64, init Source) (GradientCheck, error) {
	space, err := p.problem.Space()
	if err != nil || space.Dim() == 0 {
		return GradientCheck{}, err
	}
	target, err := p.targetToCheck(ctx, space, init)
	if err != nil {
		return GradientCheck{}, err
	}
	x, err := infer.FindStart(target, seed)
	if err != nil {
		return GradientCheck{}, err
	}
	f := gradcheck.Function{
		Eval: target.Eval, Cost: target.(infer.Costed).Cost(), MayMissJumps: p.problem.CheckGradients() != nil,
	}
	result := gradcheck.Check(ctx, f, x, rand.New(rand.NewPCG(seed, 0x636865636b)))
	check := GradientCheck{Checked: result.Checked, Coordinates: len(x), Error: result.Error}
	if result.Error > 0 {
		check.Parameter = space.CoordinateName(result.Coordinate)
	}
	return check, ctx.Err()
}

// targetToCheck returns the sampler's target, if there is memory for sampling it.
func (p *Problem) targetToCheck(ctx context.Context, space *model.Space, init Source) (infer.Target, error) {
	if err := new(infer.Options).CheckSize(space.Dim()); err != nil {
		return nil, err
	}
	bytes, err := space.Compile()
	if err != nil {
		return nil, err
	}
	if err := ad.CheckMemory(int64(bytes), defaultMaxBytes); err != nil {
		return nil, err
	}
	given, err := p.readPoint(ctx, init)
	if err != nil {
		return nil, err
	}
	starts, err := space.NewStarts(given)
	if err != nil {
		return nil, err
	}
	return newTarget(space, starts), nil
}
