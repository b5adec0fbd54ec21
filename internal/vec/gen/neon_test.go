package main

import (
	endian "encoding/binary"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

// checkWord holds a word to what an independent disassembler makes of it.
func checkWord(t *testing.T, word uint32, want string) {
	t.Helper()
	decoded, err := arm64asm.Decode(endian.LittleEndian.AppendUint32(nil, word))
	if err != nil {
		t.Fatalf("%#08x, meant as %q: %v", word, want, err)
	}
	if got := arm64asm.GNUSyntax(decoded); got != want {
		t.Fatalf("%#08x is %q, not %q", word, got, want)
	}
}

func TestEncodingsTakeEveryRegister(t *testing.T) {
	all := slices.Concat(unaryEncodings[:], binaryEncodings[:], slices.Collect(maps.Values(elementForms)),
		[]encoding{fmla, fmls, fcmeq, fcmge, fcmgt, bic, bsl, orn, zero, dup, faddp, fmaxp, umaxv, uminv})
	for n := 1; n < 64; n++ {
		all = append(all, shiftEncoding(n), shiftEncoding(-n))
	}
	for _, e := range all {
		for first := range vectorRegisters {
			registers := []int{first, (first + 11) % vectorRegisters, (first + 22) % vectorRegisters}
			registers = registers[:strings.Count(e.format, "%d")]
			checkWord(t, e.word(registers...), fill(e.format, registers))
		}
	}
}

func TestGeneratedNEON(t *testing.T) {
	text := string(must(generate(neon).emitter.assembly()))
	words := regexp.MustCompile(`WORD \$(\w+) // (.*)`).FindAllStringSubmatch(text, -1)
	if len(words) == 0 || len(words) != strings.Count(text, "WORD") {
		t.Fatalf("only %d words have their instructions beside them", len(words))
	}
	for _, w := range words {
		checkWord(t, uint32(must(strconv.ParseUint(w[1], 0, 32))), w[2])
	}
	// Linux would not notice the loss of R18.
	if reserved := regexp.MustCompile(`\bR(18|2[7-9]|3\d)\b`).FindString(text); reserved != "" {
		t.Errorf("%s is reserved", reserved)
	}
}

// emitNEON returns the text of a kernel.
func emitNEON(body func(*gen)) (string, error) {
	f := newFile(neon)
	f.kernel("Trial", body)
	text, err := f.emitter.assembly()
	return string(text), err
}

func TestEightBlocksFitInTheRegisters(t *testing.T) {
	for blocks, fits := range map[int]bool{8: true, 9: false} {
		_, err := emitNEON(func(g *gen) {
			at := pointee(g.start("Dst"))
			var live []value
			for range blocks {
				live = append(live, g.load(g.blocks(at)))
			}
			storeAll(g, live, at.base, immediate(blockBytes))
		})
		if (err == nil) != fits {
			t.Errorf("%d blocks: %v", blocks, err)
		}
	}
}

// Nothing else would notice if loops grew steps of their own, or copies.
func TestLoopsDoNothingButTheirWork(t *testing.T) {
	const closing, nanCheck = 2, 6
	loop := regexp.MustCompile(`(?s)\nloop\d+:\n.*?BNE loop`)
	for op, want := range map[string]int{
		"Add":     3 + blockParts + closing,
		"MulAdd":  4 + blockParts + closing,
		"MulZAdd": 4 + blockParts + nanCheck + closing,
	} {
		k := elementwiseTable[slices.IndexFunc(elementwiseTable, func(k elementwise) bool { return k.op == op })]
		body := loop.FindString(must(emitNEON(k.emit)))
		if got := strings.Count(body, "\t"); got != want {
			t.Errorf("%s takes %d instructions for a block, not %d:%s", op, got, want, body)
		}
	}
}
