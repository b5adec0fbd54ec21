package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mcl-lang/mcl"
)

// An instance is a case at one size, with a folder for its files.
type instance struct {
	benchCase
	size   size
	folder string
}

func (c benchCase) at(s size, parent string) instance {
	return instance{c, s, filepath.Join(parent, fmt.Sprintf("%s-%d", c.name, s))}
}

func (in instance) count() int { return in.counts[in.size] }

func (in instance) path(file string) string { return filepath.Join(in.folder, file) }

func (in instance) writeFile(file string, content []byte) error {
	return os.WriteFile(in.path(file), content, 0o644)
}

// write saves model.mcl, data.json and any model.stan.
func (in instance) write() error {
	values := must(json.Marshal(in.simulate(newRandom(), in.count())))
	err := errors.Join(os.MkdirAll(in.folder, 0o755), in.writeFile("model.mcl", in.source(".mcl")),
		in.writeFile("data.json", values))
	if err != nil || in.twin == nil {
		return err
	}
	return in.writeFile("model.stan", in.source(".stan"))
}

// writeInputs saves all that the jobs read. The saved draws are the prior's, which
// are quick to make at any size and cost as much to read as the posterior's.
func (in instance) writeInputs(ctx context.Context) error {
	priorText, _, _ := bytes.Cut(in.source(".mcl"), []byte("likelihood {"))
	longText := "prior {\n" + strings.Repeat("  target += -(x[1] - 2 * y)^2 / 2\n", in.count()/10) + "}\n"
	if err := errors.Join(in.write(), in.writeFile("prior.mcl", priorText),
		in.writeFile("long.mcl", []byte(longText))); err != nil {
		return err
	}
	problem, err := in.bind(ctx, "prior.mcl")
	if err != nil {
		return err
	}
	prior, err := problem.Sample(ctx, mcl.SampleOptions{Seed: seed, Chains: savedChains, Draws: savedDraws})
	if err != nil && !errors.Is(err, mcl.ErrUntrusted) {
		return err
	}
	point := mcl.Data{}
	for _, p := range problem.Parameters() {
		draws := prior.Array(p.Name)
		point[p.Name] = nest(draws.Values[:len(draws.Values)/draws.Shape[0]], p.Shape)
	}
	prior.Origins = nil // for a timing they stand in for the posterior, which compare would refuse
	var table bytes.Buffer
	return errors.Join(prior.WriteCSV(&table, runtime.NumCPU()), in.writeFile("draws.csv", table.Bytes()),
		in.writeFile("point.json", must(json.Marshal(point))))
}

// nest arranges values in row-major order as JSON has them.
func nest(values []float64, shape []int) any {
	if len(shape) == 0 {
		return values[0]
	}
	stride := len(values) / shape[0]
	return tabulate(shape[0], func(i int) any { return nest(values[i*stride:][:stride], shape[1:]) })
}

func (in instance) file(name string) mcl.Source { return mcl.File(os.DirFS(in.folder), name) }

func (in instance) compile(file string) (*mcl.Model, error) {
	text, err := os.ReadFile(in.path(file))
	if err != nil {
		return nil, err
	}
	return mcl.Compile(file, string(text))
}

func (in instance) bind(ctx context.Context, file string) (*mcl.Problem, error) {
	model, err := in.compile(file)
	if err != nil {
		return nil, err
	}
	return model.Bind(ctx, in.file("data.json"))
}
