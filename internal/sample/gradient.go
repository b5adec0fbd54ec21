package sample

import (
	"context"
	"math/rand/v2"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/gradcheck"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/internal/model"
)

// CheckGradient compares the gradient that the sampler uses with finite differences, at a point where a chain
// could start. It refuses a space that is too large to sample with the default options.
func CheckGradient(
	ctx context.Context, space *density.Space, given model.Point, seed uint64,
) (result gradcheck.Result, err error) {
	if err := (&infer.Options{MaxBytes: memory.Limit(ctx)}).CheckSize(space.Dim()); err != nil {
		return result, err
	}
	bytes, err := space.Compile()
	if err != nil {
		return result, err
	}
	if err := memory.CheckProgram(bytes, memory.Limit(ctx)); err != nil {
		return result, err
	}
	survey, err := space.Unsurveyed(given)
	if err != nil {
		return result, err
	}
	target, m := survey.NewTarget(), space.Written
	x, err := infer.FindStart(target, seed)
	if err != nil {
		return result, err
	}
	f := gradcheck.Function{
		Eval: target.Eval, Cost: target.(infer.Costed).Cost(), MayMissJumps: density.CheckGradients(m, m.Sites) != nil,
	}
	return gradcheck.Check(ctx, f, x, rand.New(rand.NewPCG(seed, 0x636865636b))), ctx.Err()
}
