// Command cmd runs mcl binaries on generated models, and judges their draws by quadrature. It prints a line for each
// run that is not right or gives a warning, and then a table for each binary. It fails if any run is wrong with
// status 0.
//
// The families take turns, and each model has the next seed, which is also that of its run. So
// -set all -families NAME -first SEED -models 1 repeats one.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcl-lang/mcl/internal/quadrature"
)

func main() {
	var r runner
	binaries := flag.String("mcl", "mcl", "the binaries to judge, separated by commas")
	flag.DurationVar(&r.limit, "limit", 20*time.Second, "time limit of a run")
	flag.StringVar(&r.keep, "keep", "", "folder for the models, with their data, whose runs are listed")
	set := flag.String("set", "tuning", "tuning, held-out or all")
	names := flag.String("families", "", "only these families of the set, separated by commas")
	models := flag.Int("models", 100, "number of models, over all families")
	first := flag.Uint64("first", 1, "seed of the first model")
	jobs := flag.Int("jobs", 1, "runs at a time, each on one core")
	totals := flag.Bool("totals", false, "print only the totals, which give away nothing of held-out models")
	flag.Parse()
	log.SetFlags(0)
	r.binaries = strings.Split(*binaries, ",")
	families, err := choose(*set, *names)
	if err != nil {
		log.Fatal(err)
	}
	if *models < 1 || *jobs < 1 || *first < 1 {
		log.Fatal("-models, -jobs and -first must be at least 1")
	}

	trials := make([]trial, *models)
	inParallel(*models, *jobs, func(i int) {
		t, err := r.try(families[i%len(families)].Model(*first + uint64(i)))
		if err != nil {
			log.Fatal(err)
		}
		if !*totals {
			fmt.Print(strings.Join(t.notes(), ""))
		}
		trials[i] = t
	})

	if *totals {
		families = nil
	}
	if err := printTables(os.Stdout, families, trials); err != nil {
		log.Fatal(err)
	}
	if slices.ContainsFunc(trials, trial.wrong) {
		log.Fatal("some runs are wrong with status 0")
	}
}

func choose(set, names string) (chosen []quadrature.Family, err error) {
	families := map[string][]quadrature.Family{
		"tuning":   quadrature.Tuning(),
		"held-out": quadrature.HeldOut(),
		"all":      slices.Concat(quadrature.Tuning(), quadrature.HeldOut()),
	}[set]
	if families == nil {
		return nil, errors.New("-set must be tuning, held-out or all")
	}
	if names == "" {
		return families, nil
	}
	for name := range strings.SplitSeq(names, ",") {
		i := slices.IndexFunc(families, func(f quadrature.Family) bool { return f.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("the set %s has no family %q", set, name)
		}
		chosen = append(chosen, families[i])
	}
	return chosen, nil
}

// inParallel calls do with each number below n, on so many goroutines.
func inParallel(n, jobs int, do func(i int)) {
	queue := make(chan int)
	var workers sync.WaitGroup
	for range jobs {
		workers.Go(func() {
			for i := range queue {
				do(i)
			}
		})
	}
	for i := range n {
		queue <- i
	}
	close(queue)
	workers.Wait()
}
