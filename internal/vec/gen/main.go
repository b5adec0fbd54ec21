// Command gen writes package vec's assembly, for AVX2 and for AVX-512 from one
// description of each kernel. Run it with "go generate" in that package.
//
// To add an elementwise kernel, give it an Op and a scalar definition in vec,
// and a row in the table in elementwise.go.
package main

import (
	"errors"
	"log"
	"os"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// An isa is an instruction set.
type isa struct {
	name     string
	width    int // numbers in a register
	rows     int // rows of a product that are summed at once
	together int // registers on which a long formula is run at once
}

var (
	avx2   = isa{name: "AVX2", width: 4, rows: 6, together: 2}
	avx512 = isa{name: "AVX512", width: 8, rows: 8, together: 4}
)

// A gen emits the code for one instruction set.
type gen struct {
	*build.Context
	isa
	ops       []string // the Ops emitted so far
	constants []uint64 // starting with a block of zeros

	// Of the current function:
	labels int
	escape string   // where escapeIf goes
	rare   []func() // code to place out of the way, at the end
}

func main() {
	if err := errors.Join(generate(avx2), generate(avx512), generatePortable()); err != nil {
		log.Fatal(err)
	}
}

func generate(set isa) error {
	g := &gen{Context: build.NewContext(), isa: set, constants: make([]uint64, blockBytes/constantBytes)}
	g.ConstraintExpr("!purego")
	g.run()
	g.elementwiseKernels()
	g.reductionKernels()
	g.moveKernels()
	g.productKernels()
	g.sliceFunctions()
	g.constantPool()

	file, err := g.Result()
	if err != nil {
		return err
	}
	file.Includes = []string{"go_asm.h"}
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}
	config := printer.Config{Name: "gen", Pkg: "vec"}
	text, err := printer.NewGoAsm(config).Print(file)
	if err != nil {
		return err
	}
	stubs, err := printer.NewStubs(config).Print(calledFromGo(file))
	if err != nil {
		return err
	}
	name := "../" + strings.ToLower(set.name) + "_amd64"
	return errors.Join(
		os.WriteFile(name+".s", append(text, g.jumpTable()...), 0o644),
		os.WriteFile(name+".go", stubs, 0o644),
	)
}

func calledFromGo(file *ir.File) *ir.File {
	public := &ir.File{Constraints: file.Constraints}
	for _, f := range file.Functions() {
		if !strings.HasSuffix(f.Name, "<>") {
			public.AddSection(f)
		}
	}
	return public
}

// vector returns a new vector register.
func (g *gen) vector() reg.VecVirtual {
	if g.isa == avx512 {
		return g.ZMM()
	}
	return g.YMM()
}
