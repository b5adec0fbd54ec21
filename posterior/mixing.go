package posterior

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/vec"
)

// Most series forget their past within a few lags, so autocovariances are taken one lag at a time.
// Past these many lags a Fourier transform, which gives them all, is cheaper.
const (
	maxDirectLags = 256
	maxBitSetLags = 2048
)

// halves measures how well a series mixes. Every chain counts as two halves, so that a trend shows
// up as disagreement between them; the middle draw of an odd chain is left out.
type halves struct {
	count, length int // of the halves
	chainLength   int
	means         []float64
	bitSets       []uint64 // one for each half
	fft           *fourier.FFT
	padded        []float64
	spectrum      []complex128
	power         []complex128
}

func newHalves(chains, chainLength int) halves {
	h := halves{count: 2 * chains, length: chainLength / 2, chainLength: chainLength}
	h.means = make([]float64, h.count)
	h.bitSets = make([]uint64, h.count*h.words())
	return h
}

// size is the number of draws in all the halves.
func (h *halves) size() float64 { return float64(h.count * h.length) }

// words is the length of a half's bit set, which ends in a spare word of zeros.
func (h *halves) words() int { return (h.length+63)/64 + 1 }

// half returns the kth half of x, which holds chain after chain.
func (h *halves) half(x []float64, k int) []float64 {
	return x[k/2*h.chainLength+k%2*(h.chainLength-h.length):][:h.length]
}

// variances are two estimates of a series' variance, which agree once the chains have mixed.
type variances struct {
	within float64 // the mean variance of the halves
	pooled float64 // adds the variance of their means
}

func (v variances) rHat() float64 { return math.Sqrt(v.pooled / v.within) }

// variances combines h.means with the sum of squared deviations from them.
func (h *halves) variances(squares float64) variances {
	const roundingError = 1e-24 // every series here is on a scale near 1
	if squares < roundingError*h.size() {
		squares = 0
	}
	grand, between := sum(h.means)/float64(h.count), 0.0
	for _, mean := range h.means {
		between += (mean - grand) * (mean - grand)
	}
	pooled := squares/h.size() + between/float64(h.count-1)
	if h.length < 2 || pooled < roundingError {
		return variances{math.NaN(), math.NaN()}
	}
	return variances{squares / float64(h.count*(h.length-1)), pooled}
}

// center subtracts from each half of x its own mean.
func (h *halves) center(x []float64) variances {
	squares := 0.0
	for k := range h.count {
		half := h.half(x, k)
		h.means[k] = sum(half) / float64(h.length)
		floats.AddConst(-h.means[k], half)
		squares += vec.Dot(half, half)
	}
	return h.variances(squares)
}

// sum adds in a fixed order. That of floats.Sum depends on where x lies in memory, which would let
// the last digit of a result depend on the buffer used.
func sum(x []float64) float64 {
	var a, b, c, d float64
	for ; len(x) >= 4; x = x[4:] {
		a, b, c, d = a+x[0], b+x[1], c+x[2], d+x[3]
	}
	for _, value := range x {
		a += value
	}
	return (a + b) + (c + d)
}

// geyer sums autocorrelations in pairs while the pairs stay positive, and does not let them rise
// (Geyer 1992, the initial monotone sequence). It calls products for lags 1, 2, 3... to get the
// sum of products of deviations that far apart, and reports false if it would need more than maxLag.
func (h *halves) geyer(v variances, maxLag int, products func(lag int) float64) (tau float64, done bool) {
	if h.length < 6 || math.IsNaN(v.pooled) {
		return math.NaN(), true
	}
	rho := func(lag int) float64 { return 1 - (v.within-products(lag)/h.size())/v.pooled }
	even, pair, ceiling := 1.0, 1+rho(1), math.Inf(1)
	tau = -1
	// The last few lags rest on too few products to use.
	for lag := 2; pair > 0 && lag < h.length-3; lag += 2 {
		if lag > maxLag {
			return 0, false
		}
		ceiling = min(ceiling, pair)
		tau += 2 * ceiling
		even = rho(lag)
		pair = even + rho(lag+1)
	}
	// Ending half way through the next pair steadies the estimate for antithetic chains.
	if even > 0 || pair >= 0 {
		tau += even
	}
	return max(tau, 1/math.Log10(h.size())), true
}

// autocorrelationTime is how many draws of the centred series x are worth one independent draw.
func (h *halves) autocorrelationTime(x []float64, v variances) float64 {
	tau, done := h.geyer(v, maxDirectLags, func(lag int) (products float64) {
		for k := range h.count {
			half := h.half(x, k)
			products += vec.Dot(half[lag:], half[:len(half)-lag])
		}
		return products
	})
	if !done {
		return h.timeByFFT(x, v)
	}
	return tau
}

// timeByFFT is autocorrelationTime by the Wiener-Khinchin theorem: the autocovariances are the
// inverse transform of the power spectrum, here summed over the halves.
func (h *halves) timeByFFT(x []float64, v variances) float64 {
	if h.fft == nil {
		n := 1 << bits.Len(uint(2*h.length-1)) // enough zeros that no product wraps around
		h.fft, h.padded = fourier.NewFFT(n), make([]float64, n)
		h.spectrum, h.power = make([]complex128, n/2+1), make([]complex128, n/2+1)
	}
	clear(h.padded)
	clear(h.power)
	for k := range h.count {
		copy(h.padded, h.half(x, k))
		for i, c := range h.fft.Coefficients(h.spectrum, h.padded) {
			h.power[i] += complex(real(c)*real(c)+imag(c)*imag(c), 0)
		}
	}
	products := h.fft.Sequence(h.padded, h.power)
	tau, _ := h.geyer(v, h.length, func(lag int) float64 { return products[lag] / float64(len(products)) })
	return tau
}

// eventTime is the autocorrelation time of the series that is 1 at the given draws and 0 elsewhere.
// It keeps that series as bits, so one AND and one bit count do the work of 64 products. It may
// overwrite scratch, which is as long as a column.
func (h *halves) eventTime(draws []entry, scratch []float64) float64 {
	words := h.words()
	clear(h.bitSets)
	clear(h.means)
	for _, e := range draws {
		k, i := 2*(e.position()/h.chainLength), e.position()%h.chainLength
		if second := h.chainLength - h.length; i >= second {
			k, i = k+1, i-second
		} else if i >= h.length {
			continue
		}
		h.bitSets[k*words+i/64] |= 1 << (i % 64)
		h.means[k]++
	}
	n, ones := float64(h.length), sum(h.means)
	floats.Scale(1/n, h.means)
	squaredMeans := vec.Dot(h.means, h.means)
	v := h.variances(ones - n*squaredMeans)

	// With mean m, the sum of (x[i] - m)(x[i+lag] - m) over a half is the count of pairs of ones,
	// less (n + lag) m², plus m times the count of ones among the first and the last lag draws.
	ends := 0.0
	tau, done := h.geyer(v, maxBitSetLags, func(lag int) float64 {
		pairs := 0
		for k, mean := range h.means {
			set := h.bitSets[k*words:][:words]
			pairs += pairsOfOnes(set, uint(lag))
			ends += mean * float64(bit(set, lag-1)+bit(set, h.length-lag))
		}
		return float64(pairs) - (n+float64(lag))*squaredMeans + ends
	})
	if done {
		return tau
	}
	clear(scratch)
	assign(scratch, draws, 1)
	return h.timeByFFT(scratch, h.center(scratch))
}

func bit(set []uint64, i int) int { return int(set[i/64] >> (i % 64) & 1) }

// pairsOfOnes counts the places i where bits i and i+lag are both set.
func pairsOfOnes(set []uint64, lag uint) (count int) {
	ahead, shift := set[lag/64:], lag%64
	for i := range len(ahead) - 1 {
		count += bits.OnesCount64(set[i] & (ahead[i]>>shift | ahead[i+1]<<1<<(63-shift)))
	}
	return count
}
