// Command gen writes package vec's assembly, for AVX2, AVX-512 and NEON from one
// description of each kernel. Run it with "go generate" in that package.
//
// To add an elementwise kernel, give it an Op and a scalar definition in vec,
// and a row in the table in elementwise.go.
//
// Formulas are written with an arith (arith.go), and the loops round them with a gen
// (loop.go, call.go). Both stand on an emitter (emitter.go), of which there is one for
// x86-64 (x86*.go) and one for arm64 (neon*.go). No other file names an instruction.
package main

import (
	"errors"
	"fmt"
	"os"
)

// An isa is an instruction set, and the shape of loop that suits it.
type isa struct {
	name, arch string
	newEmitter func(width int, constants *pool) emitter
	width      int // numbers in a register
	rows       int // rows of a product that are summed at once
	together   int // registers on which a long formula is run at once
	// loadStore is for a processor that computes only on registers, has plenty of them, and cannot
	// scale an index, but moves a pointer on for nothing after it has loaded or stored through it.
	loadStore bool
}

var (
	avx2   = isa{name: "AVX2", arch: "amd64", newEmitter: newX86, width: 4, rows: 6, together: 2}
	avx512 = isa{name: "AVX512", arch: "amd64", newEmitter: newX86, width: 8, rows: 8, together: 4}
	neon   = isa{name: "NEON", arch: "arm64", newEmitter: newARM, width: 2, rows: 6, together: 4, loadStore: true}
)

func main() {
	err := errors.Join(generate(avx2).write(), generate(avx512).write(), generate(neon).write(), generatePortable())
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate(set isa) *file {
	f := newFile(set)
	f.function("run", "func(first, last *uint8, at, limit int)", run)
	elementwiseKernels(f)
	reductionKernels(f)
	moveKernels(f)
	productKernels(f)
	sliceFunctions(f)
	return f
}

// must is for errors that are mistakes in this program.
func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}
