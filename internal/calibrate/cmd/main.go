// Command cmd is the long form of the calibration. It prints a row for each model and sampler,
// and fails if any ranks are not uniform or any errors are out of line with their MCSE.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/calibrate"
)

type study struct {
	methods []string
	model   string
	draws   int
	seed    uint64
	failed  bool
}

func main() {
	sets := flag.Int("sets", 200, "simulated data sets for each model and sampler")
	seeds := flag.Int("seeds", 300, "runs for each closed form and sampler")
	methods := flag.String("methods", strings.Join(calibrate.Samplers(), ","), "samplers to check")
	model := flag.String("model", "", "check this model alone")
	draws := flag.Int("draws", 0, "fix the draws of each chain, in place of stopping on ESS")
	seed := flag.Uint64("seed", 1, "decides the data and the draws")
	flag.Parse()
	log.SetFlags(0)
	s := &study{methods: strings.Split(*methods, ","), model: *model, draws: *draws, seed: *seed}
	if err := errors.Join(s.ranks(*sets), s.stopping(*seeds)); err != nil {
		log.Fatal(err)
	}
	if s.failed {
		log.Fatal("the rows marked FAIL are not calibrated")
	}
}

func (s *study) options(method string) mcl.SampleOptions {
	return mcl.SampleOptions{Method: method, Draws: s.draws}
}

// rng gives each row its own random numbers, so that it can be repeated alone.
func (s *study) rng(row string) *rand.Rand {
	return rand.New(rand.NewPCG(s.seed, uint64(crc32.ChecksumIEEE([]byte(row)))))
}

func (s *study) verdict(calibrated bool) string {
	if calibrated {
		return "ok"
	}
	s.failed = true
	return "FAIL"
}

func (s *study) skips(model string, runs int) bool {
	return runs <= 0 || s.model != "" && s.model != model
}

func (s *study) ranks(runs int) error {
	fmt.Println("model           method      untrusted  in 90%  worst            p")
	for _, c := range calibrate.Cases() {
		if s.skips(c.Name, runs) {
			continue
		}
		for _, method := range c.Suiting(s.methods) {
			r, err := c.Rank(context.Background(), s.options(method), runs, s.rng(c.Name+method))
			if err != nil {
				return err
			}
			name, p := r.Worst()
			fmt.Printf("%-15s %-11s %9d  %6.3f  %-9s %8.2g  %s\n",
				c.Name, method, r.Untrusted, r.Coverage(), name, p, s.verdict(r.Calibrated()))
		}
	}
	return nil
}

func (s *study) stopping(runs int) error {
	fmt.Println("\nmodel       quantity  method      untrusted    bias   size  covered  mass of 90%")
	for _, k := range calibrate.Knowns() {
		if s.skips(k.Model, runs) {
			continue
		}
		for _, method := range s.methods {
			e, err := k.Measure(context.Background(), s.options(method), runs, s.rng(k.Model+k.Name+method))
			if err != nil {
				return err
			}
			bias, size := e.Scores()
			fmt.Printf("%-11s %-9s %-11s %9d  %6.2f  %5.2f  %7.3f  %11.4f  %s\n",
				k.Model, k.Name, method, e.Untrusted, bias, size, e.Covered(), stat.Mean(e.Mass, nil),
				s.verdict(e.Calibrated()))
		}
	}
	return nil
}
