package infer

import (
	"bytes"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcl-lang/mcl/posterior"
)

var errFull = errors.New("no space left")

// A disk is a store in memory, which is full at room bytes if that is set.
type disk struct {
	bytes []byte
	room  int
}

func (d *disk) ReadAt(p []byte, at int64) (int, error) { return bytes.NewReader(d.bytes).ReadAt(p, at) }

func (d *disk) WriteAt(p []byte, at int64) (n int, err error) {
	if d.room > 0 && int(at)+len(p) > d.room {
		p, err = p[:max(d.room-int(at), 0)], errFull
	}
	d.bytes = append(d.bytes, make([]byte, max(int(at)+len(p)-len(d.bytes), 0))...)
	return copy(d.bytes[at:], p), err
}

// saving samples with a checkpoint on d, and counts the points at which the density is evaluated.
// Its clock is a fake one, on which each of those takes a millisecond.
func saving(
	t *testing.T, d *disk, every time.Duration, density func(x, grad []float64) float64, o Options,
) (result *Result, evaluated int, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		o.Checkpoint, err = OpenCheckpoint(d, every)
		if err != nil {
			t.Fatal(err)
		}
		o.Threads = 1
		counting := func(x, grad []float64) float64 {
			evaluated++
			time.Sleep(time.Millisecond)
			synctest.Wait() // for a reminder that has fallen due
			return density(x, grad)
		}
		result, err = Sample(t.Context(), func() Target { return Pointwise(2, counting) }, o)
	})
	return result, evaluated, err
}

// narrowing is a funnel, in which the sampler diverges and starts again.
func narrowing(x, grad []float64) float64 {
	precision := math.Exp(-2 * x[0])
	grad[0], grad[1] = -x[0]+x[1]*x[1]*precision-1, -x[1]*precision
	return -x[0]*x[0]/2 - x[1]*x[1]*precision/2 - x[0]
}

func TestResumingMakesTheDrawsOfAnUnbrokenRun(t *testing.T) {
	cases := map[string]Options{
		"until converged":     {ESS: 2000},
		"retuning":            {Draws: 300},
		"thinning itself":     {Method: "metropolis", Step: 0.7, Warmup: 50},
		"persistent momentum": {Method: "baoab", Step: 0.2, Warmup: 150, Draws: 200},
		"textbook nuts":       {Method: "nuts", Step: 0.2, Warmup: 50, Draws: 200},
		"textbook eqn":        {Method: "eqn", Step: 0.2, Warmup: 150, Draws: 200},
	}
	for _, method := range Methods() {
		if !testing.Short() {
			cases[method] = Options{Method: method, Draws: 150, Thin: 2}
		}
	}
	for name, o := range cases {
		t.Run(name, func(t *testing.T) {
			density := skewed.density
			o.Seed, o.Chains = 3, 10
			if name == "retuning" {
				density = narrowing
			}
			want := sample(t, func() Target { return Pointwise(2, density) }, o)
			whole, every := &disk{}, 100*time.Millisecond
			if o.Step > 0 && o.Draws > 0 {
				every = time.Nanosecond // an entry after every transition
			}
			got, work, err := saving(t, whole, every, density, o)
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("keeping a checkpoint changed the result (%v)", err)
			}
			// A kill leaves some first part of the journal. Each resumed run is cut short in its turn.
			for _, share := range []float64{0, 0.02, 0.2, 0.6, 1} {
				whole = &disk{bytes: slices.Clone(whole.bytes[:int(share*float64(len(whole.bytes)))])}
				got, rest, err := saving(t, whole, every, density, o)
				if err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("resuming from %v of the journal changed the result (%v)", share, err)
				}
				if share == 1 && rest >= work {
					t.Errorf("a whole journal left %d of %d evaluations to do", rest, work)
				}
			}
		})
	}
}

func TestCheckpointFaults(t *testing.T) {
	o, d := Options{Seed: 1, Draws: 300}, &disk{}
	want, _, _ := saving(t, d, time.Hour, standardNormal, o)
	if d.bytes != nil {
		t.Error("a short run wrote a checkpoint")
	}
	d.room = 50_000
	if _, _, err := saving(t, d, time.Nanosecond, standardNormal, o); !errors.Is(err, errFull) {
		t.Errorf("on a full disk the error is %v", err)
	}
	d.room = 0
	identified := o
	identified.Identify = func(w io.Writer) { _, _ = io.WriteString(w, "other data") }
	for _, other := range []Options{{Seed: 2, Draws: 300}, {Seed: 1, Draws: 301}, identified} {
		if _, _, err := saving(t, d, time.Nanosecond, standardNormal, other); !errors.Is(err, ErrOtherRun) {
			t.Errorf("with other options the error is %v", err)
		}
	}
	if _, _, err := saving(t, d, time.Hour, skewed.density, o); !errors.Is(err, ErrOtherRun) {
		t.Errorf("with another density the error is %v", err)
	}
	d.bytes[30_000] ^= 1
	if got, _, err := saving(t, d, time.Nanosecond, standardNormal, o); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("a damaged record changed the result (%v)", err)
	}
	for _, text := range []string{"a,b\n1,2\n", "mcl checkpoint, format 1\n"} {
		if _, err := OpenCheckpoint(&disk{bytes: []byte(text)}, 0); !errors.Is(err, ErrOtherRun) {
			t.Errorf("for a store that holds %q the error is %v", text, err)
		}
	}
}

func TestACheckpointFromElsewhereIsRefusedAndLeftAlone(t *testing.T) {
	o, own := Options{Seed: 1, Draws: 20, Warmup: 20}, &disk{}
	if _, _, err := saving(t, own, time.Nanosecond, standardNormal, o); err != nil {
		t.Fatal(err)
	}
	for word, change := range map[string]func(*Stamp){
		"v0.0.1": func(s *Stamp) { s.Version = "v0.0.1" },
		"abacus": func(s *Stamp) { s.Processor = "abacus" },
	} {
		stamp, err := ReadStamp(own)
		if err != nil {
			t.Fatal(err)
		}
		change(&stamp)
		foreign := &disk{}
		(&recordLog{store: foreign}).writeStamp(stamp)
		before := slices.Clone(foreign.bytes)
		_, _, err = saving(t, foreign, time.Nanosecond, standardNormal, o)
		if !errors.Is(err, ErrOtherRun) || !strings.Contains(err.Error(), word) ||
			!slices.Equal(foreign.bytes, before) {
			t.Errorf("%s: the error is %v, and the store has gone from %d to %d bytes",
				word, err, len(before), len(foreign.bytes))
		}
	}
}

func TestStreamedDrawsAddUpToTheResult(t *testing.T) {
	for name, c := range map[string]struct {
		Options
		density func(x, grad []float64) float64
	}{
		"retuning": {Options{Method: "nuts", Draws: 500}, narrowing},
		"thinning": {Options{Method: "metropolis", Step: 0.3}, standardNormal},
	} {
		kept, starts := make([][]float64, DefaultChains), 0
		c.Stream = func(first int, draws *posterior.Draws) {
			if first == 0 {
				starts++
			}
			for i, rows := range draws.Chains {
				kept[i] = append(kept[i][:first*len(draws.Names)], rows...)
			}
		}
		result := sample(t, func() Target { return Pointwise(2, c.density) }, c.Options)
		if !reflect.DeepEqual(kept, result.Draws.Chains) || starts < 2 {
			t.Errorf("%s: after %d starts the stream has %d numbers of a chain's %d",
				name, starts, len(kept[0]), len(result.Draws.Chains[0]))
		}
	}
}
