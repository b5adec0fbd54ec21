package lanes

import (
	"context"
	"math"
	"sync/atomic"
	"testing"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A logarithm counts how often it is evaluated.
type logarithm struct{ calls *atomic.Int64 }

func (logarithm) Dim() int { return 1 }

func (d logarithm) Eval(x, logp, grad []float64) {
	d.calls.Add(1)
	for l := range vec.Lanes {
		logp[l], grad[l] = math.Log(x[l]), 1/x[l]
	}
}

func TestThreadsAnswerEveryRequestAndFillTheLanes(t *testing.T) {
	for _, c := range []struct{ threads, jobs, points, calls int }{{1, 1, 20, 3}, {1, 4, 2, 1}, {3, 12, 8, 12}} {
		var calls atomic.Int64
		pool := NewPool(t.Context(), func() Density { return logarithm{&calls} }, c.threads)
		pool.Together = c.points
		pool.Each(c.jobs, func(job int, at At) {
			requests := make([]Request, c.points)
			for k := range requests {
				requests[k] = Request{X: []float64{float64(job + k)}, Grad: make([]float64, 1)}
			}
			at.All(requests)
			for _, r := range requests {
				if r.LogP != math.Log(r.X[0]) || r.Grad[0] != 1/r.X[0] {
					t.Errorf("the answer is %v", r)
				}
			}
		})
		if pool.Evaluations() != c.jobs*c.points || int(calls.Load()) != c.calls {
			t.Errorf("%+v took %d evaluations in %d calls", c, pool.Evaluations(), calls.Load())
		}
	}
}

func TestAPoolThatIsStoppedEndsItsJobsWithNoDensity(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	pool, ended := NewPool(ctx, func() Density { return logarithm{new(atomic.Int64)} }, 1), 0
	pool.Each(20, func(_ int, at At) {
		for !math.IsInf(at.One([]float64{2}, nil), -1) {
			stop()
		}
		ended++
	})
	if ended != 20 {
		t.Errorf("%d of 20 jobs have ended", ended)
	}
}
