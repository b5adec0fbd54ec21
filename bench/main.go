// Command bench compares mcl with CmdStan on simulated data, and prints a Markdown table.
//
//	go run ./bench                        every case, the median of three seeds
//	go run ./bench -cases gp,hmm -seeds 1
//	go run ./bench -kernels best,avx2,go  mcl also without AVX-512, and without assembly
//	go run ./bench -scale                 time and memory on large data; needs no CmdStan
//
// The first comparison installs CmdStan from conda-forge into the user's cache, which
// needs micromamba, and compiles the Stan programs there.
//
// The figure compared is the least bulk effective sample size (ESS) of the saved quantities
// for each second of the whole process. Stan runs four chains of 1000 + 1000 iterations on all
// cores with the better of its two metrics, and its compilation is not counted. mcl runs
// with its defaults. It is asked for the ESS that Stan reached, or 1000 if that is more, and
// earns nothing by going past it. The two posteriors must agree.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type options struct {
	cases, kernels, metric, keep string
	firstSeed, seeds, size       int
	scale, write                 bool
}

func main() {
	var o options
	flag.StringVar(&o.cases, "cases", "", "`names` of the cases, with commas (default all)")
	flag.StringVar(&o.kernels, "kernels", "best", "`names` of the kernels to time mcl with, with commas: best, avx2, go")
	flag.StringVar(&o.metric, "metric", "", "Stan's `metric`, diag_e or dense_e (default the better one for each case)")
	flag.StringVar(&o.keep, "keep", "", "leave the models, data and draws in this `folder`")
	flag.IntVar(&o.firstSeed, "seed", 1, "the samplers' first seed")
	flag.IntVar(&o.seeds, "seeds", 3, "how many seeds to take the median of")
	flag.BoolVar(&o.scale, "scale", false, "measure time and memory on large data instead")
	flag.IntVar(&o.size, "size", 0, "the size to race at: 1, 10 or 100 (default one for each case)")
	flag.BoolVar(&o.write, "write", false, "only write the models and data at every size, for -keep")
	flag.Parse()
	if flag.NArg() > 0 || o.seeds < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(o options) (err error) {
	folder := o.keep
	if folder != "" {
		err = os.MkdirAll(folder, 0o755)
	} else if folder, err = os.MkdirTemp("", "mcl-bench"); err == nil {
		defer func() { _ = os.RemoveAll(folder) }()
	}
	if err == nil {
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return err
	}
	if o.scale {
		return measureScale(folder)
	}
	cases, err := choose(allCases(), o.cases)
	if err != nil {
		return err
	}
	if !o.write {
		return compare(o, cases, folder)
	}
	for _, c := range cases {
		for s := range c.counts {
			if _, err := c.write(folder, s); err != nil {
				return err
			}
		}
	}
	return nil
}

// choose returns the items that a list with commas names, or all of them if it is empty.
func choose[T fmt.Stringer](all []T, list string) (chosen []T, err error) {
	if list == "" {
		return all, nil
	}
	byName := map[string]T{}
	for _, item := range all {
		byName[item.String()] = item
	}
	for name := range strings.SplitSeq(list, ",") {
		item, ok := byName[name]
		if !ok {
			return nil, fmt.Errorf("%q is not one of %v", name, all)
		}
		chosen = append(chosen, item)
	}
	return chosen, nil
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// printHeadings starts a Markdown table whose columns after the first hold numbers.
func printHeadings(headings ...string) {
	printRow(headings...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(headings)-1))
}
