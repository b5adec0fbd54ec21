package data

import (
	"context"
	"math"
	"sync"

	"github.com/mcl-lang/mcl/internal/fault"
)

// A Queue shares threads among groups that are worked on side by side.
type Queue struct {
	Groups          []Group
	Threads, AtOnce int
	// Starting, if set, is called before each group, with the number that are done and their total.
	Starting func(label string, done, total int)
}

// Serve starts the work on each group in order, until ctx ends. A group gets threads for its share of the rows that
// are not done, so each of many gets one, and a few large ones divide them all.
func (q Queue) Serve(ctx context.Context, work func(i int, g Group, threads int)) {
	var mutex sync.Mutex
	next, done, rows := 0, 0, 0
	for _, g := range q.Groups {
		rows += g.Rows
	}
	take := func(finished *Group) (i, threads int) {
		mutex.Lock()
		defer mutex.Unlock()
		if finished != nil {
			done, rows = done+1, rows-finished.Rows
		}
		if next == len(q.Groups) || ctx.Err() != nil {
			return -1, 0
		}
		g := q.Groups[next]
		next++
		if q.Starting != nil {
			q.Starting(g.Label, done, len(q.Groups))
		}
		share := int(math.Ceil(float64(g.Rows) / float64(max(rows, 1)) * float64(min(q.Threads, math.MaxInt32))))
		return next - 1, max(share, q.Threads/q.AtOnce)
	}
	fault.Parallel(min(q.AtOnce, len(q.Groups)), func(int) {
		for i, threads := take(nil); i >= 0; i, threads = take(&q.Groups[i]) {
			work(i, q.Groups[i], threads)
		}
	})
}
