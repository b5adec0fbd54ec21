package infer

// The constants of warm-up. They were chosen by counting gradients on ordinary models, and none affects exactness.

// Lengths, in draws of each chain.
const (
	// maxWarmup bounds a warm-up that chooses its own length.
	maxWarmup = 1500
	// longestRound is the length at which the rounds that adapt the metric stop growing.
	longestRound = 100
	// firstMetricRound starts those rounds, and retuningRound starts them again when HMC has not served.
	firstMetricRound, retuningRound = 6, 30
	// roundForLongPaths is the length from which a round is final even though trajectories are still long.
	roundForLongPaths = 30
	// wallWarmup is what Metropolis is allowed beyond the limit, if it takes over late.
	wallWarmup = 200
	// leastBurnIn and a tenth of the run are dropped where the step is fixed.
	leastBurnIn = 1000
)

// A roundSize is the least length of a round, and the least number of points that all chains give in it.
type roundSize struct{ length, points int }

// The rounds of each phase.
var (
	arrivalRound    = roundSize{3, 24}
	metricRound     = roundSize{0, 48}
	stepRound       = roundSize{4, 64}
	metropolisRound = roundSize{10, 160}
	sgldRound       = roundSize{4, 128}
)

// The step.
const (
	firstStep         = 0.3
	defaultAcceptance = 0.8
	// longestSplitStep keeps the split integrator short of the half turn at which it resonates.
	longestSplitStep = 2.2
	// The gains of the Robbins–Monro rule on each chain's log step: on the way in, in the typical set, and without
	// gradients.
	arrivalGain, metricGain, randomWalkGain = 1, 0.5, 2
	// The final step changes by a factor within these bounds in each of so many rounds, until its log moves little.
	leastStepChange, mostStepChange = 0.6, 1.7
	mostStepRounds, settledLogStep  = 6, 0.2
	// A run with too many divergences starts again with its step shortened by this factor, up to so many times.
	stepShortening, mostShortenings = 0.65, 4
)

// Trajectories.
const (
	// maxDepth bounds a trajectory to 2^maxDepth steps, and roughDepth does so while the metric is rough.
	maxDepth, roughDepth = 10, 3
	// rankDepth does so while points are gathered for a fuller metric, since they need not be far apart.
	rankDepth = 4
	// longTrajectory is the number of steps from which a better metric is worth more warm-up.
	longTrajectory = 20
	// longDuration is the time from which a trajectory of NUTS shows that whitening has fallen short.
	// On a standard normal it takes about 5.
	longDuration = 8
)

// The metric.
const (
	// It may stretch every direction of a problem up to denseDim. A larger one gets firstRank
	// of them, and rankGrowth times as many while it has use for them.
	denseDim                       = 80
	firstRank, rankGrowth, maxRank = 24, 4, 384
	// normalMisfit is the Fisher divergence, for each coordinate, under which no better metric is sought.
	normalMisfit = 0.03
	// mostWarps bounds the coordinates that are warped, since each costs time in every step.
	mostWarps = 12
	// leastWarpGain is the fall in Fisher divergence that is worth a warp.
	leastWarpGain = 0.02
)

// Regions.
const (
	// A region counts from this share of the heaviest peak's mass: for chains to jump, or else for one to start there.
	jumpShare, outpostShare = 0.001, 0.005
	// heavyShare is what a shoulder needs among group effects, whose masses are rougher.
	heavyShare = 0.02
	// jumpsPerDraw is how many efficient jumps a transition should have, with no more than mostJumps in all.
	jumpsPerDraw, mostJumps = 2, 24
	// beforeJumping bounds the warm-up that fits the centring for a mixture, and jumpingRound lets chains
	// that jump forget their starts.
	beforeJumping, jumpingRound = 40, 12
	// improperDraws is the length of warm-up and of sampling where there is no posterior.
	improperDraws = 100
)

// The choice of a method.
const (
	// smallDim is the dimension up to which a mixture serves a bent posterior better than NUTS does, if few are
	// effects.
	smallDim, fewEffects = 12, 2
	// usefulEfficiency is what a mixture needs if local moves are another choice.
	usefulEfficiency = 0.2
	// widestForHMC is the whitened standard deviation beyond which no one path length suits the posterior.
	widestForHMC = 3
	// mostWalled is the share of trajectories that may end at a density of zero before Metropolis takes over.
	mostWalled = 0.1
	// pairedESS is the goal for each chain from which draws are paired. R-hat, which also tests spreads, needs fewer.
	pairedESS = 400
	// heavyThinning is that which a user should hear of.
	heavyThinning = 40
	// hmcShortfall is how many times its expected draws HMC may need before NUTS takes over.
	hmcShortfall = 12
	// leastSharedWork is the time of a step of all chains, in nanoseconds, for which it pays to wake another thread.
	leastSharedWork = 4000
)
