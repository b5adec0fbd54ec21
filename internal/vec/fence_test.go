//go:build unix

package vec

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// fenced returns memory between two pages that fault when touched.
func fenced(t *testing.T) []float64 {
	const size = 1 << 16
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	if err := unix.Mprotect(memory[page:][:size], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return unsafe.Slice((*float64)(unsafe.Pointer(&memory[page])), size/8)
}

// Guard values cannot show a read whose result is thrown away.
func TestKernelsReadOnlyTheirItems(t *testing.T) {
	rooms := [4][]float64{fenced(t), fenced(t), fenced(t), fenced(t)}
	eachOp(t, func(t *testing.T, s instructionSet, op Op) {
		r := seeded()
		for round := range 100 {
			got := newTrial(r, op, 1+r.IntN(13), special(40))
			for j, room := range rooms {
				a := &got.arrays[j]
				if a.data == nil || operandKinds(op)[j] == 'i' {
					continue
				}
				items := a.data[Lanes : Lanes+a.span]
				if round%2 == 0 {
					room = room[len(room)-len(items):]
				}
				a.data, a.origin = room[:copy(room, items)], a.origin-Lanes
			}
			want := got.clone()
			got.run(s)
			want.define()
			got.check(t, want)
		}
	})
}
