package data

import (
	"encoding/json"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
)

func FuzzTable(f *testing.F) {
	for _, r := range tableReadings() {
		f.Add(r.file)
	}
	for _, file := range oneTable() {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) { readAnything(t, file) })
}

// FuzzJSON also compares a list of numbers with what encoding/json makes of it.
func FuzzJSON(f *testing.F) {
	for _, r := range jsonReadings() {
		f.Add(r.file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		if !looksLikeJSON([]byte(file)) {
			t.Skip()
		}
		x := readAnything(t, file)
		var object map[string]json.RawMessage
		var want []float64
		if x == nil || strings.Contains(file, "null") || json.Unmarshal([]byte(file), &object) != nil ||
			json.Unmarshal(object["x"], &want) != nil {
			return
		}
		if !slices.Equal(x.Numbers, want) {
			t.Fatalf("got %v, want %v", x.Numbers, want)
		}
	})
}

// readAnything fails unless file gives errors or sound arrays, for work in proportion to its length.
// It returns the numbers called x, if there are any.
func readAnything(t *testing.T, file string) *Array {
	wants, before := parseWants("x|@x|y|@g"), allocated()
	set, err := text(file).Read(t.Context(), wants)
	if used := allocated() - before; used > 4<<20+20_000*uint64(len(file)) {
		t.Fatalf("reading %d bytes allocates %d", len(file), used)
	}
	if err != nil {
		return nil
	}
	for _, w := range wants {
		if a, _ := set.Get(w); a != nil {
			checkArray(t, w, a)
		}
	}
	x, _ := set.Get(wants[0])
	return x
}

func checkArray(t *testing.T, w Want, a *Array) {
	size := 1
	for _, n := range a.Shape {
		size *= n
	}
	if size != len(a.Numbers) {
		t.Fatalf("%v has shape %v but %d values", w, a.Shape, len(a.Numbers))
	}
	for i, v := range a.Numbers {
		if w.Labels && v >= float64(len(a.Labels)) || !strings.HasPrefix(a.Place(i), "f, ") {
			t.Fatalf("%v: bad element %v at %s", w, v, a.Place(i))
		}
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
