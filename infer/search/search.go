package search

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/lanes"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A budget allows a number of evaluations, or more if they fit in some nanoseconds.
type budget struct{ evaluations, time float64 }

var (
	// firstRound gives a first idea of the surface.
	firstRound = budget{0, 1e6}
	// least is all that a density with shapes gets, if it shows one summit.
	least = budget{0, 5e6}
	// usual is spent once there are several: about the rest of a quick run.
	usual = budget{6000, 15e6}
	// patient is spent while a summit that counts has seldom been discovered.
	patient = budget{0, 2e8}
	// utmost ends a search that keeps finding more.
	utmost = budget{40000, 4e9}
)

const (
	// negligible is the log ratio of masses at which a summit no longer counts.
	negligible = 10
	// outOfReach is a gap in log mass or in height that no roughness of an estimate explains.
	outOfReach = 10 * negligible
	// newsworthy is the log ratio to all the mass so far at which a new summit is a reason to go on.
	newsworthy = 4
	// Past mostForRivals times the usual budget, it must also be higher than any before.
	mostForRivals = 4
	// A search goes on until it has spent patience times what it had at its last news.
	patience = 2.5
	// After n discoveries of a summit, another that is as easy to find has been missed about once in 2^n searches.
	enoughDiscoveries = 6
	// The first round tries hard to find any point with a density, and later ones do not.
	firstTries, laterTries = 100, 2
	largestRound           = 1024
	// thoroughness multiplies the budgets of a thorough search.
	thoroughness = 4
)

// A searcher is the state of one search.
type searcher struct {
	surface  *surface
	pool     *lanes.Pool
	spreader *spreader
	rng      *rand.Rand

	summits []*summit // by falling mass
	// passed has candidates as they were on their way up.
	passed             []*candidate
	rounds, candidates int
	// The evaluations that had been spent when a summit that counts last appeared, and when the highest did.
	lastNews, lastBest int
	highest            float64
}

func newSearcher(ctx context.Context, p *Problem) *searcher {
	rng := rand.New(rand.NewPCG(p.Seed, 0x736561726368))
	s := newSurface(p, rng)
	pool := lanes.NewPool(ctx, p.NewDensity, p.Threads)
	if s.effects != nil { // each height takes two points
		pool.Together = 2
	}
	return &searcher{surface: s, pool: pool, spreader: newSpreader(s, rng), rng: rng, highest: math.Inf(-1)}
}

// allowed returns the evaluations in a budget.
func (sr *searcher) allowed(b budget) int {
	overhead := 150 + 10*float64(len(sr.surface.Axes))
	evaluations := int(max(b.evaluations, b.time/(sr.surface.Cost+overhead)))
	if sr.surface.Effort == Thorough {
		return thoroughness * evaluations
	}
	return evaluations
}

// begin runs the first round, and returns its size. It has one candidate if the density is known to have one peak.
func (sr *searcher) begin() (size int) {
	s := sr.surface
	switch {
	case s.has(Shape) || s.has(Angle):
		each := 10 * (len(s.moves[Shape]) + len(s.moves[Angle]) + len(s.moves[Scale]) + len(s.moves[Concave]))
		size = min(max(sr.allowed(firstRound)/each, 2*vec.Lanes), largestRound/8)
	case s.has(Scale):
		size = vec.Lanes
	default:
		size = 1
	}
	if len(s.Axes) > MostDense || s.Effort == Scant {
		size = min(size, vec.Lanes)
	}
	if s.Given != nil {
		sr.race(sr.breed(min(size, vec.Lanes)), firstTries, s.Given)
		if sr.summits == nil {
			return size
		}
	}
	sr.race(sr.breed(size), firstTries, nil)
	for leads := range slices.Chunk(s.Leads, vec.Lanes) { // a field no larger is followed to its end
		field := make([]*candidate, len(leads))
		for i, lead := range leads {
			field[i] = sr.spreader.fresh()
			copy(field[i].x, lead)
		}
		sr.race(field, 1, nil)
	}
	return size
}

// run searches until what it has seen gives no reason to go on.
func (sr *searcher) run() {
	size := sr.begin()
	firstNews := sr.lastNews
	for sr.summits != nil && !sr.pool.Stopped() {
		if sr.lastNews == firstNews && sr.isConfirmed() { // a first round is always news, and in a large model a long one
			sr.lastNews = 0
		}
		if sr.isUnfinished() && sr.pool.Evaluations() < sr.allowed(utmost) {
			size = min(size*3/2, largestRound)
			sr.race(sr.breed(min(size, sr.affordable())), laterTries, nil)
		} else if !sr.tryOvertones() {
			return
		}
	}
}

func (sr *searcher) isUnfinished() bool { return sr.pool.Evaluations() < sr.wanted() }

// wanted returns the evaluations that the search should come to, by what it has seen.
func (sr *searcher) wanted() int {
	switch {
	case sr.spreader.unresolved() != nil:
		return math.MaxInt
	case !sr.surface.has(Shape) && !sr.surface.has(Angle):
		return 0
	case len(sr.summits) == 1 || sr.surface.Effort <= Frugal && !sr.hasRival():
		return sr.allowed(least)
	}
	wanted := max(sr.allowed(usual), int(patience*float64(sr.lastNews)))
	if sr.hasRareSummit() {
		return max(wanted, sr.allowed(patient))
	}
	return wanted
}

// affordable returns how many more candidates that leaves room for, but enough to fill the lanes.
func (sr *searcher) affordable() int {
	spent := sr.pool.Evaluations()
	return max((sr.wanted()-spent)/max(spent/sr.candidates, 1), 2*vec.Lanes)
}

// isConfirmed reports whether the summits that count have been reached too often for luck.
func (sr *searcher) isConfirmed() bool {
	return !sr.hasRareSummit() || !sr.hasRival() && sr.summits[0].discoveries > 1
}

// hasRival reports whether a second summit is anywhere near the best in mass.
func (sr *searcher) hasRival() bool {
	return len(sr.summits) > 1 && sr.summits[1].mass > sr.summits[0].mass-outOfReach
}

// hasRareSummit reports whether one that counts was found by luck, so that others may not have been (Good 1953).
func (sr *searcher) hasRareSummit() bool {
	total := sr.totalMass()
	return slices.ContainsFunc(sr.summits, func(s *summit) bool {
		return s.mass > total-newsworthy/2 && s.discoveries < enoughDiscoveries
	})
}

// breed returns new candidates. Once there are summits, some are made from the better of those.
func (sr *searcher) breed(size int) []*candidate {
	candidates := make([]*candidate, size)
	for i := range candidates {
		if i%8 == 4 && sr.rounds < 3 {
			candidates[i] = sr.spreader.tame()
			continue
		}
		if sr.summits == nil || i%4 == 0 || !sr.surface.has(Shape) {
			candidates[i] = sr.spreader.fresh()
			continue
		}
		parent := sr.summits[min(int(2*sr.rng.ExpFloat64()*sr.rng.Float64()), len(sr.summits)-1)].candidate
		if i%4 == 1 || len(sr.surface.moves[Shape]) == 1 {
			candidates[i] = sr.spreader.rescaled(parent)
		} else {
			candidates[i] = sr.spreader.varied(parent)
		}
	}
	return candidates
}

// race takes candidates through ever longer climbs, with fewer of them each time, and records where they end.
func (sr *searcher) race(field []*candidate, tries int, adjust func(x []float64)) {
	size, seed := len(field), sr.rng.Uint64()
	sr.rounds, sr.candidates = sr.rounds+1, sr.candidates+size
	field = sr.stage(field, size, func(i int, c *climber) {
		if c.enter(tries, adjust, seed+uint64(i)) {
			c.solve()
		}
	})
	if sr.surface.has(Shape) {
		// A low start on a steep slope can lead to a narrow peak, so in every other round all get their first steps.
		climbers := size / 3
		if sr.rounds%2 == 0 && sr.spreader.unresolved() == nil {
			climbers = size
		}
		sr.pass(field)
		field = sr.stage(sr.retire(field), climbers, func(_ int, c *climber) { c.climb(1, 4) })
		sr.pass(field)
		field = sr.stage(sr.retire(field), size/8, func(_ int, c *climber) { c.climb(1, 15) })
	}
	field = sr.finish(sr.retireLinked(sr.retire(field)), size/24)
	for _, found := range sr.record(field) {
		// Masses are rough, so the ends on a long ridge would be news for ever.
		if found.mass > sr.totalMass()-newsworthy && sr.pool.Evaluations() < mostForRivals*sr.allowed(usual) {
			sr.lastNews = sr.pool.Evaluations()
		}
		if found.height > sr.highest+sr.surface.realGain() && found.mass > sr.totalMass()-newsworthy {
			sr.highest, sr.lastNews, sr.lastBest = found.height, sr.pool.Evaluations(), sr.pool.Evaluations()
		}
	}
}

// finish takes the first of the field to their summits. The lanes wait for the slowest, so one that cannot come near the
// best is left where it is.
func (sr *searcher) finish(field []*candidate, least int) []*candidate {
	bar := sr.highest
	field = sr.stage(field, len(field), func(_ int, c *climber) { c.dropIfNoise() })
	if len(field) > 0 {
		bar = max(bar, field[0].height)
	}
	return sr.stage(field, least, func(_ int, c *climber) { c.finish(bar - outOfReach) })
}

// stage moves the first of the field, which is in falling order, and returns those in their new order.
// Beyond the least number it takes any that are about as high as the best summit, up to three times as many.
func (sr *searcher) stage(field []*candidate, least int, move func(i int, c *climber)) []*candidate {
	n := min(max(least, vec.Lanes), len(field))
	for n < min(3*least, len(field)) && sr.summits != nil && field[n].height > sr.summits[0].height-negligible/2 {
		n++
	}
	field = field[:n]
	sr.pool.Each(n, func(i int, at lanes.At) { move(i, sr.surface.climber(field[i], at)) })
	field = slices.DeleteFunc(field, func(c *candidate) bool { return math.IsInf(c.height, -1) })
	slices.SortStableFunc(field, byFallingHeight)
	return field
}

func (sr *searcher) totalMass() float64 {
	masses := make([]float64, len(sr.summits))
	for i, s := range sr.summits {
		masses[i] = s.mass
	}
	return floats.LogSumExp(masses)
}

func byFallingHeight(a, b *candidate) int { return cmp.Compare(b.height, a.height) }

// doubts lists the axes along which a better summit may have been missed.
func (sr *searcher) doubts() []int {
	if unresolved := sr.spreader.unresolved(); unresolved != nil {
		return unresolved
	}
	stillRising := sr.pool.Evaluations() < 3*sr.lastBest/2 && sr.isUnfinished()
	if stillRising && sr.summits[0].arrivals == 1 {
		return slices.Concat(sr.surface.moves[Shape]...)
	}
	return nil
}

// A Summit is a local maximum, found roughly.
type Summit struct {
	X      []float64
	Height float64
	// Spreads says how far each coordinate can move, if all others are held.
	Spreads []float64
	// Arrivals counts the candidates that reached it.
	Arrivals int
}

// Summits returns the local maxima that a whole search finds, by falling mass, and the axes along which a higher one
// may have been missed.
func Summits(ctx context.Context, p *Problem) (summits []Summit, doubts []int) {
	sr := newSearcher(ctx, p)
	sr.run()
	if sr.summits == nil {
		return nil, nil
	}
	return sr.export(), sr.doubts()
}

// Glance is [Summits] with only a first round.
func Glance(ctx context.Context, p *Problem) []Summit {
	sr := newSearcher(ctx, p)
	sr.begin()
	return sr.export()
}

func (sr *searcher) export() (summits []Summit) {
	for _, s := range sr.summits {
		x := s.x[:len(sr.surface.Axes)]
		summits = append(summits, Summit{x, s.height, sr.surface.spreads(s.candidate), s.arrivals})
	}
	return summits
}
