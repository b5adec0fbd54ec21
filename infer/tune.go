package infer

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"
)

var began = time.Now()

func tune(name string, value float64) float64 {
	if x, err := strconv.ParseFloat(os.Getenv("T_"+name), 64); err == nil {
		return x
	}
	return value
}

var tracing = os.Getenv("TRACE") != ""

func trace(w *warmup, r *round) {
	if !tracing {
		return
	}
	t := r.totals()
	lp := r.meanLogps()
	_, sound := w.sort()
	c := 0.0
	if w.centring != nil {
		c = median(w.centring.k)
	}
	fmt.Fprintf(os.Stderr, "%6.1fms n=%d grads=%d lp=%.4g/%.6g/%.6g step=%.3g acc=%.2f steps=%.1f div=%d rank=%d tau=%.1f sound=%d c=%.2f\n", time.Since(began).Seconds()*1e3, w.draws, w.gradients(), slices.Min(lp), median(lp), slices.Max(lp), r.pooledStep(sound), t.acceptance/float64(t.draws), float64(t.steps)/float64(t.draws), t.divergent, w.metric.rank(), r.slowest(sound), len(sound), c)
}

func traceTighten(r *run, e ending) {
	if tracing {
		fmt.Fprintf(os.Stderr, "%6.1fms end %d %.3g grads=%d\n", time.Since(began).Seconds()*1e3, e, r.chains[0].step, r.gradients())
	}
}

func traceCheck(r *run, rec *recording, shortfall, ess float64) {
	if tracing {
		fmt.Fprintf(os.Stderr, "%6.1fms check %s n=%d grads=%d short=%.2f ess=%.0f acc=%.2f div=%d\n", time.Since(began).Seconds()*1e3, r.method, rec.length, r.gradients(), shortfall, ess, rec.acceptance(), rec.draws().Divergences())
	}
}

func traceChoice(r *run, width, time float64) {
	if tracing {
		p, n := r.bestPath(width, 1)
		d := p.duration + p.jitter/100
		fmt.Fprintf(os.Stderr, "%6.1fms width=%.2f nutsTime=%.1f dur=%.2f n=%d\n", 0.0, width, time, d, n)
	}
}
