package lang_test

import (
	"runtime/metrics"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/lang"
)

// Any text gives errors with a place, or else a tree whose spans nest and a format that is final.
func FuzzParse(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string) {
		_, err := lang.ParseExpr("expr", text)
		checkPlaced(t, err)
		script, err := lang.ParseScript("script", text)
		checkPlaced(t, err)
		if err == nil {
			for _, stmt := range script.Body {
				checkSpans(t, stmt)
			}
		}
		formatted, err := lang.Format("model", text)
		checkPlaced(t, err)
		if err == nil {
			if again, err := lang.Format("model", formatted); again != formatted {
				t.Fatalf("%q becomes %q (%v)", formatted, again, err)
			}
		}
	})
}

func FuzzCheck(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string) {
		checkPlaced(t, checkModel(text))
		checkPlaced(t, checkScript(text))
	})
}

// fuzzText also fails where try allocates out of proportion to the text. The fuzzer itself reports a hang.
func fuzzText(f *testing.F, try func(t *testing.T, text string)) {
	for _, c := range chunks(f) {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		before := allocated()
		try(t, text)
		if used := allocated() - before; used > 4<<20+50_000*uint64(len(text)) {
			t.Fatalf("%d bytes of text allocate %d", len(text), used)
		}
	})
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func checkPlaced(t *testing.T, err error) {
	if err != nil && list(err) == nil {
		t.Fatalf("%v has the type %[1]T", err)
	}
	for _, e := range list(err) {
		if e.Span.Source == nil || e.Message == "" || !strings.Contains(e.Error(), "^") {
			t.Fatalf("an error lacks its place or cause: %v", e)
		}
	}
}

func checkSpans(t *testing.T, parent lang.Node) {
	outer := parent.Where()
	lang.Walk(parent, func(n lang.Node) bool {
		if n == parent {
			return true
		}
		if inner := n.Where(); inner.Start < outer.Start || inner.End > outer.End || inner.Start >= inner.End {
			t.Fatalf("%T at %d:%d is not inside %q", n, inner.Start, inner.End, outer.Text())
		}
		checkSpans(t, n)
		return false
	})
}
