package vec

//go:generate go run -C gen .

// An instructionSet is one implementation of all the kernels. A processor that
// can run one can run those before it.
type instructionSet uint8

const (
	plainGo instructionSet = iota
	avx2
	avx512
)

func (s instructionSet) String() string {
	return [...]string{plainGo: "Go", avx2: "AVX2", avx512: "AVX-512"}[s]
}

// InstructionSet names the kernels in use: "AVX-512", "AVX2" or "Go". Setting
// GODEBUG to cpu.avx512f=off or cpu.avx2=off rules out the first or both of the first two.
func InstructionSet() string { return best.String() }

// Run makes the calls in order at position at, each on at most limit items, which is at least 1.
func Run(calls []Call, at, limit int) { best.run(calls, at, limit) }
