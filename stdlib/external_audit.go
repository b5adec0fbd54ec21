package stdlib

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcl-lang/mcl/internal/blackbox"
	"github.com/mcl-lang/mcl/internal/gradcheck"
)

// An Audit checks the derivatives that Funcs give, at the very arguments that a model passes them, be that inside a
// recurrence or a solver. The zero value is ready for use.
type Audit struct {
	turn   sync.Mutex // one check runs at a time
	isOpen atomic.Bool

	mu   sync.Mutex
	logs []*auditLog
}

// An auditLog has evenly spaced points from those at which one derivative was asked for.
type auditLog struct {
	*application
	order         int
	seen, spacing int
	kept          [][]float64
}

// A log keeps up to mostAudited points, and at each so many rows of a Hessian are checked.
const mostAudited, mostAuditedRows = 32, 16

func (au *Audit) note(a *application, order int, x []float64) {
	if order == 0 || !au.isOpen.Load() {
		return
	}
	au.mu.Lock()
	defer au.mu.Unlock()
	i := slices.IndexFunc(au.logs, func(l *auditLog) bool { return l.application == a && l.order == order })
	if i < 0 {
		i, au.logs = len(au.logs), append(au.logs, &auditLog{application: a, order: order, spacing: 1})
	}
	l := au.logs[i]
	if l.seen%l.spacing == 0 {
		l.kept = append(l.kept, slices.Clone(x))
	}
	l.seen++
	if len(l.kept) > mostAudited {
		for k := range mostAudited/2 + 1 {
			l.kept[k] = l.kept[2*k]
		}
		l.kept, l.spacing = l.kept[:mostAudited/2+1], 2*l.spacing
	}
}

// Check calls run, and returns an error for the first derivative that it asked for and that differences contradict.
func (au *Audit) Check(ctx context.Context, run func()) error {
	for _, l := range au.record(run) {
		if err := l.check(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (au *Audit) record(run func()) (logs []*auditLog) {
	au.turn.Lock()
	defer au.turn.Unlock()
	defer func() {
		au.isOpen.Store(false)
		au.mu.Lock()
		defer au.mu.Unlock()
		logs, au.logs = au.logs, nil
	}()
	au.isOpen.Store(true)
	run()
	return nil
}

// check takes the gradient as the one row of its order, and each row of the Hessian as the gradient of a slope.
func (l *auditLog) check(ctx context.Context) error {
	defer l.contain(nil)
	width := l.width()
	largest := make([]float64, l.size(l.order, nil))
	given := make([][]float64, len(l.kept))
	for k, x := range l.kept {
		given[k] = l.given[l.order](x)
		for i, slope := range given[k] {
			if math.Abs(slope) > largest[i] && !math.IsInf(slope, 0) {
				largest[i] = math.Abs(slope)
			}
		}
	}
	for k, x := range l.kept {
		free, rows := l.freeAt(x), []int{0}
		if l.order == 2 {
			rows = free
		}
		for part := range slices.Chunk(rows, 1+len(rows)/mostAuditedRows) {
			row := part[0]
			slopes := given[k][row*width:][:width]
			f := blackbox.Function(func(x []float64) []float64 { return l.given[l.order-1](x)[row:][:1] })
			isUndefined := func(j int) bool { return math.IsNaN(slopes[j]) || math.IsInf(slopes[j], 0) }
			m, found := f.Check(ctx, x, slopes, slices.DeleteFunc(slices.Clone(free), isUndefined))
			// Far out in a tail a derivative may be cut off, since it adds nothing to those at the other points.
			if found && math.Abs(m.Given-m.Found) > gradcheck.Tolerance*largest[row*width+m.Coordinate] {
				return l.describe(m, row, x)
			}
		}
	}
	return nil
}

// freeAt lists the coordinates to check. A whole number may be a count or a choice, which has no derivative.
func (a *application) freeAt(x []float64) (free []int) {
	for arg, varies := range a.varies {
		for j := a.starts[arg]; varies && j < a.starts[arg+1]; j++ {
			if x[j] != math.Round(x[j]) || math.Abs(x[j]) > math.MaxInt32 {
				free = append(free, j)
			}
		}
	}
	return free
}

func (l *auditLog) describe(m blackbox.Mismatch, row int, x []float64) error {
	field, source, by := "Gradient", "Value", l.nameOf(m.Coordinate)
	if l.order == 2 {
		field, source, by = "Hessian", "Gradient", l.nameOf(row)+" and "+by
	}
	return fmt.Errorf("the %s of the Go function %s is wrong: at %s = %.6g it gives %.6g as the derivative by %s, "+
		"but differences of its %s give %.6g; correct it, or leave it nil",
		field, l.Name, l.nameOf(m.Coordinate), x[m.Coordinate], m.Given, by, source, m.Found)
}

func (a *application) nameOf(coordinate int) string {
	arg := slices.IndexFunc(a.starts, func(start int) bool { return start > coordinate }) - 1
	if a.widthOf(arg) == 1 {
		return a.Args[arg]
	}
	return fmt.Sprintf("%s[%d]", a.Args[arg], coordinate-a.starts[arg]+1)
}
