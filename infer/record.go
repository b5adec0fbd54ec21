package infer

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
	"github.com/mcl-lang/mcl/posterior"
)

// statistics names the sampler's own columns, which follow the saved values.
var statistics = [...]string{"lp__", "accept_stat__", "n_leapfrog__", "divergent__", "energy__"}

// columns names those of the draws.
func (o *Options) columns() []string {
	names := slices.Concat(o.namesOf(o.heldColumns()), statistics[:])
	for i := range o.momenta {
		names = append(names, fmt.Sprintf("momentum_%d__", i+1))
	}
	return names
}

// A recording keeps the draws of every chain. Chains stop on counts of draws, never of
// gradients or seconds, which would favour the regions where trajectories are short.
type recording struct {
	set   *chainSet
	names []string
	// held and unheld are columns of what the target reports. moments is nil if all are held.
	held, unheld []int
	moments      *posterior.Moments
	// blank has no draws, and knows which variables are angles.
	blank   posterior.Draws
	thin    int
	length  int // the draws that each chain must have
	records []record
}

// A record is one chain's draws. The latest wait in whitened form until there are eight to convert.
type record struct {
	rows    []float64
	waiting [Lanes]struct {
		y, state []float64
		stats    []float64 // the statistics, and then any momenta
	}
	count, converted int
	transitions      int
	divergent        []int // the transitions that diverged, counted from 1
	rng              *rand.Rand
	source           *rand.PCG // of rng
}

func (set *chainSet) newRecording(o *Options, thin int) *recording {
	// a checkpoint can retrace a transition only if nothing else has drawn from its chain's stream meanwhile
	set.abandon()
	r := &recording{
		set: set, names: o.columns(), thin: thin, records: make([]record, len(set.chains)),
		held: o.heldColumns(), unheld: o.Unheld, moments: set.newMoments(o),
	}
	r.blank.Names = r.names
	r.blank.SetAngles(o.Angles)
	for i, c := range set.chains {
		c.outside = c.outside[:0]
		r.records[i].source = rand.NewPCG(c.rng.Uint64(), c.rng.Uint64())
		r.records[i].rng = rand.New(r.records[i].source)
		memory := vec.Aligned(Lanes * len(c.at.y))
		for l := range Lanes {
			r.records[i].waiting[l].y = memory[l*len(c.at.y):][:len(c.at.y)]
			r.records[i].waiting[l].stats = make([]float64, len(r.names)-len(r.held))
		}
	}
	return r
}

// extend runs until every chain has the given number of draws. Room is made for those planned.
func (r *recording) extend(length, planned int) {
	r.length = length
	for i := range r.records {
		if rec := &r.records[i]; cap(rec.rows) < r.most()*len(r.names) && !r.set.stop.Load() {
			// Room that make has not touched costs nothing, so a short run gets enough to grow once.
			room := max(planned+max(planned/8, min(planned, 4096/len(r.names))), r.most())
			rec.rows = append(make([]float64, 0, room*len(r.names)), rec.rows...)
		}
	}
	r.set.driveSaving(r)
	r.set.share(len(r.records), func(w *worker, i int) { r.convert(w, i) })
}

// most bounds the draws of a chain that runs ahead, which serve if the run goes on.
func (r *recording) most() int { return r.length + r.length/8 }

func (r *recording) wants(chain int) bool  { return r.records[chain].count < r.length }
func (r *recording) allows(chain int) bool { return r.records[chain].count < r.most() }

func (r *recording) drew(w *worker, chain int) {
	c, rec := r.set.chains[chain], &r.records[chain]
	divergent := 0.0
	rec.transitions++
	if c.last.divergent {
		divergent, rec.divergent = 1, append(rec.divergent, rec.transitions)
	}
	if rec.transitions%r.thin != 0 {
		return
	}
	draw := &rec.waiting[rec.count-rec.converted]
	copy(draw.y, c.at.y)
	draw.state = append(draw.state[:0], c.state...)
	copy(draw.stats, []float64{c.at.logp, c.last.acceptance, float64(c.last.steps), divergent, c.at.energy})
	copy(draw.stats[len(statistics):], c.at.p)
	rec.count++
	if rec.count-rec.converted == Lanes {
		r.convert(w, chain)
	}
}

func (r *recording) convert(w *worker, chain int) {
	rec := &r.records[chain]
	n := rec.count - rec.converted
	if n == 0 {
		return
	}
	w.loadPoints(n, func(l int) []float64 { return rec.waiting[l].y })
	w.sweeper.hold(n, func(l int) []float64 { return rec.waiting[l].state })
	values := w.report(rec.rng)
	start, width := len(rec.rows), len(r.names)
	rec.rows = slices.Grow(rec.rows, n*width)[:start+n*width]
	rows := rec.rows[start:]
	for i, column := range r.held {
		for l, x := range values[column*Lanes:][:n] {
			rows[l*width+i] = x
		}
	}
	for l := range n {
		copy(rows[l*width+len(r.held):], rec.waiting[l].stats)
	}
	if r.moments != nil {
		r.moments.Add(chain, n, func(value int) []float64 { return values[r.unheld[value]*Lanes:] })
	}
	rec.converted = rec.count
}

// draws returns what all chains have so far, up to the length that was last asked for.
func (r *recording) draws() *posterior.Draws {
	n := r.length
	for i := range r.records {
		n = min(n, r.records[i].converted)
	}
	d := new(r.blank)
	for i := range r.records {
		d.Chains = append(d.Chains, r.records[i].rows[:n*len(r.names)])
	}
	return d
}

// divergences counts the transitions behind the draws, whether they were kept or not, and those that diverged.
func (r *recording) divergences() (divergent, transitions int) {
	each := r.draws().Len() * r.thin
	for i := range r.records {
		n, _ := slices.BinarySearch(r.records[i].divergent, each+1)
		divergent += n
	}
	return divergent, each * len(r.records)
}

func (r *recording) divergenceRate() float64 {
	divergent, transitions := r.divergences()
	return float64(divergent) / float64(transitions)
}

// thinBy keeps one in k of the draws so far, and of those to come.
func (r *recording) thinBy(k int) {
	width := len(r.names)
	for i := range r.records {
		rec := &r.records[i]
		rec.count /= k
		for n := range rec.count {
			copy(rec.rows[n*width:][:width], rec.rows[((n+1)*k-1)*width:])
		}
		rec.rows, rec.converted = rec.rows[:rec.count*width], rec.count
	}
	r.thin, r.length = r.thin*k, r.length/k
}

// acceptance returns the mean acceptance of the draws.
func (r *recording) acceptance() float64 {
	column := r.draws().Column("accept_stat__")
	var sum float64
	for _, a := range column {
		sum += a
	}
	return sum / float64(len(column))
}
