package vec

//go:generate go run -C gen .

// An instructionSet is one implementation of all the kernels.
type instructionSet uint8

const (
	plainGo instructionSet = iota
	avx2
	avx512
	neon
)

// available holds the sets that this build and processor can run, from the slowest to the best.
var (
	available = detect()
	best      = available[len(available)-1]
)

func (s instructionSet) String() string {
	return [...]string{plainGo: "Go", avx2: "AVX2", avx512: "AVX-512", neon: "NEON"}[s]
}

// InstructionSet names the kernels in use: "AVX-512", "AVX2", "NEON" or "Go". Setting
// GODEBUG to cpu.avx512f=off or cpu.avx2=off rules out the first or both of the first two.
func InstructionSet() string { return best.String() }

// Run makes the calls in order at position at, each on at most limit items, which is at least 1.
func Run(calls []Call, at, limit int) { best.run(calls, at, limit) }
