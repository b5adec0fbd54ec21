package infer

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/posterior"
)

// A codec writes values or reads them back, so that one function describes both directions.
type codec struct {
	data            []byte
	reading, broken bool
}

// take returns the next n bytes, or zeros if there are too few.
func (x *codec) take(n int) (taken []byte) {
	x.broken = x.broken || n > len(x.data)
	if x.broken {
		return make([]byte, n)
	}
	taken, x.data = x.data[:n], x.data[n:]
	return taken
}

func (x *codec) word(w *uint64) {
	if x.reading {
		*w = binary.LittleEndian.Uint64(x.take(8))
	} else {
		x.data = binary.LittleEndian.AppendUint64(x.data, *w)
	}
}

func (x *codec) int(n *int) {
	w := uint64(*n)
	x.word(&w)
	*n = int(w)
}

func (x *codec) flag(b *bool) {
	n := 0
	if *b {
		n = 1
	}
	x.int(&n)
	*b = n == 1
}

func (x *codec) float(f *float64) {
	w := math.Float64bits(*f)
	x.word(&w)
	*f = math.Float64frombits(w)
}

func (x *codec) floats(values []float64) {
	for i := range values {
		x.float(&values[i])
	}
}

func (x *codec) text(s *string) {
	n := len(*s)
	x.int(&n)
	if x.reading {
		*s = string(x.take(min(max(n, 0), len(x.data))))
	} else {
		x.data = append(x.data, *s...)
	}
}

func (x *codec) generator(g *rand.PCG) {
	state, _ := g.MarshalBinary() // it cannot fail
	if !x.reading {
		x.data = append(x.data, state...)
	} else if g.UnmarshalBinary(x.take(len(state))) != nil {
		x.broken = true
	}
}

// tail covers what a list has gained past the length from, which it then moves to the end.
func tail[T any](x *codec, list *[]T, from *int, item func(*T)) {
	n := len(*list) - *from
	x.int(&n)
	if x.reading {
		n = min(max(n, 0), len(x.data)/8)
		*list = slices.Grow((*list)[:*from], n)[:*from+n]
	}
	for ; *from < len(*list); *from++ {
		item(&(*list)[*from])
	}
}

// An origin is a chain as it was when its latest transition began. A transition that is under way is
// saved as its origin and its number of gradients, and made again from those, so no kernel need save itself.
type origin struct {
	at        *point
	source    rand.PCG
	gradients int
	kernel    kernel
	begun     bool // the kernel had been used before, so a momentum that it keeps is in place
}

func (o *origin) mark(c *chain) {
	c.replace(&o.at, c.at)
	o.source, o.gradients, o.begun, o.kernel = *c.source, c.gradients, o.kernel == c.kernel, c.kernel
}

// A snapshot is a chain between transitions, and how far it has gone into the next.
type snapshot struct {
	origin
	underWay bool
	steps    int
}

func (s *snapshot) code(x *codec, c *chain) {
	for _, values := range [][]float64{s.at.y, s.at.p, s.at.g, c.state} {
		x.floats(values)
	}
	x.float(&s.at.logp)
	x.float(&s.at.energy)
	x.float(&c.step)
	x.generator(&s.source)
	x.int(&s.gradients)
	x.int(&s.steps)
	x.flag(&s.begun)
	x.flag(&s.underWay)
	x.flag(&c.mobile)
}

func (set *chainSet) saveChains(x *codec) {
	for _, c := range set.chains {
		s := snapshot{
			origin: origin{at: c.at, source: *c.source, gradients: c.gradients, begun: c.origin.kernel == c.kernel},
		}
		if c.pending != nil {
			s = snapshot{*c.origin, true, c.gradients - c.origin.gradients}
		}
		s.code(x, c)
	}
	x.word(new(set.stateHash()))
}

// restoreChains reads what saveChains wrote, and reports whether the chains have come out as they were.
func (set *chainSet) restoreChains(x *codec) bool {
	set.abandon()
	snapshots := make([]snapshot, len(set.chains))
	for i, c := range set.chains {
		s := &snapshots[i]
		s.at = c.newPoint()
		s.code(x, c)
		if s.begun {
			c.start()
			c.release(c.pending)
			c.pending = nil
		}
		c.release(c.at)
		c.at, *c.source, c.gradients = s.at, s.source, s.gradients
		if s.underWay {
			c.start()
		}
	}
	var hash uint64
	x.word(&hash)
	if x.broken {
		return false
	}
	set.eachPack(func(w *worker, pack []*chain, first int) { w.retrace(pack, snapshots[first:]) })
	return hash == set.stateHash()
}

// retrace takes each chain as far into its transition as its snapshot says.
func (w *worker) retrace(pack []*chain, snapshots []snapshot) {
	for step := 0; ; step++ {
		var points []*point
		for l, c := range pack {
			if c.pending != nil && step < snapshots[l].steps {
				points = append(points, c.pending)
			}
		}
		if points == nil {
			return
		}
		w.evaluate(points)
		for _, p := range points {
			c := p.owner
			c.gradients++
			c.pending = c.kernel.advance(c, p)
		}
	}
}

// stateHash tells whether a resumed run is still on the course of the first.
func (set *chainSet) stateHash() uint64 {
	x, hash := &codec{}, fnv.New64a()
	for _, c := range set.chains {
		x.generator(c.source)
		x.float(&c.at.logp)
		x.float(&c.step)
	}
	_, _ = hash.Write(x.data) // a hash cannot fail
	return hash.Sum64()
}

func (r *round) saver() func(*codec) {
	saved := make([]int, len(r.progress))
	return func(x *codec) {
		for i := range r.progress {
			t := &r.progress[i]
			x.int(&t.draws)
			x.int(&t.steps)
			x.int(&t.walled)
			x.float(&t.logSteps)
			x.float(&t.acceptance)
			x.floats(t.logps)
			for k := max(r.length-(t.draws-saved[i]), 0); k < r.length; k++ {
				y, g := r.point(i, k)
				x.floats(y)
				x.floats(g)
				tail(x, &t.states[(t.draws+k)%r.length], new(0), x.float)
			}
			saved[i] = t.draws
		}
	}
}

func (r *recording) saver() func(*codec) {
	saved := make([]struct{ rows, divergent int }, len(r.records))
	for i := range r.records {
		saved[i].rows, saved[i].divergent = len(r.records[i].rows), len(r.records[i].divergent)
	}
	saveMoments := momentSaver(r.moments)
	return func(x *codec) {
		saveMoments(x)
		for i := range r.records {
			rec := &r.records[i]
			x.int(&rec.count)
			x.int(&rec.converted)
			x.int(&rec.transitions)
			x.generator(rec.source)
			tail(x, &rec.rows, &saved[i].rows, x.float)
			tail(x, &rec.divergent, &saved[i].divergent, x.int)
			for l := range min(rec.count-rec.converted, Lanes) {
				draw := &rec.waiting[l]
				x.floats(draw.y)
				x.floats(draw.stats)
				tail(x, &draw.state, new(0), x.float)
			}
		}
	}
}

// momentSaver leaves out the batches that have as many draws as they had, which are then the same ones.
func momentSaver(m *posterior.Moments) func(*codec) {
	if m == nil {
		return func(*codec) {}
	}
	saved := make([][]int, len(m.Chains))
	remember := func(chain int) {
		saved[chain] = saved[chain][:0]
		for _, b := range m.Chains[chain] {
			saved[chain] = append(saved[chain], b.Draws)
		}
	}
	for chain := range m.Chains {
		remember(chain)
	}
	return func(x *codec) {
		for chain := range m.Chains {
			same := 0
			for same < min(len(saved[chain]), len(m.Chains[chain])) && m.Chains[chain][same].Draws == saved[chain][same] {
				same++
			}
			x.int(&same)
			same = min(max(same, 0), len(m.Chains[chain]))
			tail(x, &m.Chains[chain], &same, func(b *posterior.Batch) {
				x.int(&b.Draws)
				tail(x, &b.Sums, new(0), x.float)
				tail(x, &b.Squares, new(0), x.float)
			})
			remember(chain)
		}
	}
}
