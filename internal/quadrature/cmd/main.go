// Command cmd runs an mcl binary on generated models, and judges its draws by quadrature. It prints a line for each
// run that is not right or gives a warning, and then a table by family. It fails if any run is wrong with status 0.
//
// The families take turns, and each model has the next seed, which is also that of its run. So
// -families NAME -first SEED -models 1 repeats one.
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
	"text/tabwriter"
	"time"

	"github.com/mcl-lang/mcl/internal/quadrature"
)

func main() {
	var r runner
	flag.StringVar(&r.binary, "mcl", "mcl", "the binary to judge")
	flag.DurationVar(&r.limit, "limit", 20*time.Second, "time limit of a run")
	flag.StringVar(&r.keep, "keep", "", "folder for the models whose runs are not right or give a warning")
	set := flag.String("set", "tuning", "tuning, held-out or all")
	names := flag.String("families", "", "only these families of the set, separated by commas")
	models := flag.Int("models", 100, "number of models, over all families")
	first := flag.Uint64("first", 1, "seed of the first model")
	jobs := flag.Int("jobs", 1, "runs at a time")
	flag.Parse()
	log.SetFlags(0)
	families, err := choose(*set, *names)
	if err != nil {
		log.Fatal(err)
	}
	if *models < 1 || *jobs < 1 || *first < 1 {
		log.Fatal("-models, -jobs and -first must be at least 1")
	}

	runs, queue := make([]run, *models), make(chan int)
	var workers sync.WaitGroup
	for range *jobs {
		workers.Go(func() {
			for i := range queue {
				done, err := r.run(families[i%len(families)].Model(*first + uint64(i)))
				if err != nil {
					log.Fatal(err)
				}
				if done.notable() {
					fmt.Println(done)
				}
				runs[i] = done
			}
		})
	}
	for i := range runs {
		queue <- i
	}
	close(queue)
	workers.Wait()

	if err := printTable(families, runs); err != nil {
		log.Fatal(err)
	}
	if slices.ContainsFunc(runs, func(r run) bool { return r.Outcome == quadrature.Wrong }) {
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

func printTable(families []quadrature.Family, runs []run) error {
	var table strings.Builder
	table.WriteString("\nfamily\tkind\tmodels\tright\t(warned)\tstatus 3\twrong\tfailed\tunsettled\tmedian s\tmax s\n")
	for _, f := range families {
		own := slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return r.family != f.Name })
		if len(own) > 0 {
			table.WriteString(row(f.Name, f.Kind, own))
		}
	}
	table.WriteString(row("all", "", runs))
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprint(w, table.String())
	return errors.Join(err, w.Flush())
}

func row(name, kind string, runs []run) string {
	counts, warned := map[quadrature.Outcome]int{}, 0
	var seconds []float64
	for _, r := range runs {
		counts[r.Outcome]++
		if r.Warned {
			warned++
		}
		seconds = append(seconds, r.seconds)
	}
	slices.Sort(seconds)
	return fmt.Sprintf("%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%.2f\t%.2f\n", name, kind, len(runs),
		counts[quadrature.Right], warned, counts[quadrature.Untrusted], counts[quadrature.Wrong],
		counts[quadrature.Failed], counts[quadrature.Unsettled], seconds[len(seconds)/2], seconds[len(seconds)-1])
}
