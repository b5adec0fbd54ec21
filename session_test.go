package mcl_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func TestAnErrorLeavesASessionAsItWas(t *testing.T) {
	run := func(s *mcl.Session, text string) []float64 {
		value, err := s.Eval(t.Context(), "test", text)
		if err != nil {
			t.Fatal(err)
		}
		return value.Values
	}
	troubled, calm := mcl.NewSession(1), mcl.NewSession(1)
	for _, s := range []*mcl.Session{troubled, calm} {
		run(s, "x = [1, 2, 3]; x[2] = 5; fn f(a) = 2 * a; g = f; 0")
	}
	for _, text := range []string{
		"x[1] = 9; y = draw(normal(0, 1)); fn f(a) = 0; x[4]",
		"for i in 1:4 { x[i] += f(i) }",
		"x = 0; nowhere",
	} {
		if _, err := troubled.Eval(t.Context(), "test", text); err == nil {
			t.Fatalf("%s does not fail", text)
		}
	}
	if got := run(troubled, "f(x) + g(x)"); !slices.Equal(got, []float64{4, 20, 12}) || troubled.Has("y") {
		t.Errorf("4 * x is %v, and the names are %v", got, troubled.Names())
	}
	if a, b := run(troubled, "draw(normal(0, 1))"), run(calm, "draw(normal(0, 1))"); a[0] != b[0] {
		t.Errorf("the next draw is %v, and without the errors %v", a, b)
	}
}

// A stuckContext ends once a script has looked at it a number of times. It then holds the
// script until release, as a long step would that is still under way when the next script runs.
type stuckContext struct {
	context.Context
	cancel    func()
	release   <-chan struct{}
	looksLeft atomic.Int32
}

func (c *stuckContext) Err() error {
	if c.looksLeft.Add(-1) == 0 {
		c.cancel()
		<-c.release
	}
	return c.Context.Err()
}

func TestACancelledScriptLeavesASessionAsItWas(t *testing.T) {
	session := mcl.NewSession(1)
	Must(session.Eval(t.Context(), "test", "x = [1, 2]; fn f(a) = a + x"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stuck := &stuckContext{Context: ctx, cancel: cancel, release: t.Context().Done()}
	stuck.looksLeft.Store(10)
	_, err := session.Eval(stuck, "test", "x[1] = 9; y = 0;"+strings.Repeat("y += 1;", 100)+"x[2] = 9")
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if got := Must(session.Eval(t.Context(), "test", "x[2] += 1; f(10)")).Values; !slices.Equal(got,
		[]float64{11, 13}) || session.Has("y") {
		t.Errorf("10 + x is %v, and the names are %v", got, session.Names())
	}
}
