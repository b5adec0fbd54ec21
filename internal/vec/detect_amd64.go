//go:build !purego

package vec

import "golang.org/x/sys/cpu"

func detect() []instructionSet {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return []instructionSet{plainGo}
	case !x.HasAVX512F || !x.HasAVX512DQ:
		return []instructionSet{plainGo, avx2}
	}
	return []instructionSet{plainGo, avx2, avx512}
}
