//go:build !purego

package vec

// Go itself needs NEON on arm64.
func detect() []instructionSet { return []instructionSet{plainGo, neon} }
