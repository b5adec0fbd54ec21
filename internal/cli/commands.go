package cli

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

type modelFlags struct {
	Model string            `arg:""`
	Data  []string          `sep:"none"`
	Set   map[string]string `mapsep:"none"`
	JSON  bool
}

type osFiles struct{}

func (osFiles) Open(name string) (fs.File, error) { return os.Open(name) }

func (f *modelFlags) bind(c *console) (*mcl.Problem, error) {
	text, err := os.ReadFile(f.Model)
	if err != nil {
		return nil, err
	}
	m, err := mcl.Compile(f.Model, string(text))
	if err != nil {
		return nil, err
	}
	if f.Data == nil {
		for _, name := range m.DataFiles() {
			f.Data = append(f.Data, filepath.Join(filepath.Dir(f.Model), name))
		}
	}
	sources := []mcl.Source{mcl.Set(f.Set)}
	for _, name := range f.Data {
		sources = append(sources, mcl.File(osFiles{}, name))
	}
	return m.Bind(c.ctx, sources...)
}

type sampleCommand struct {
	modelFlags
	Seed                           uint64
	Threads, Chains, Draws, Warmup int
	ESS                            float64
	Method, Out                    string
}

func (s *sampleCommand) Run(c *console) error {
	if name := os.Getenv("PROF"); name != "" {
		f, _ := os.Create(name)
		_ = pprof.StartCPUProfile(f)
		defer pprof.StopCPUProfile()
	}
	p, err := s.bind(c)
	if err != nil {
		return err
	}
	post, err := p.Sample(c.ctx, mcl.SampleOptions{Seed: s.Seed, Threads: s.Threads, Chains: s.Chains, Draws: s.Draws, Warmup: s.Warmup, ESS: s.ESS, Method: s.Method})
	if post == nil {
		return err
	}
	if s.Out != "" {
		f, _ := os.Create(s.Out)
		_ = post.WriteCSV(f, runtime.GOMAXPROCS(0))
		_ = f.Close()
	}
	show(c, post, s.JSON)
	return err
}

func show(c *console, post *mcl.Posterior, asJSON bool) {
	if asJSON {
		_ = json.NewEncoder(c.stdout).Encode(map[string]any{"variables": post.Summary(), "gradients": post.Gradients, "draws": post.Len(), "method": post.Method, "divergences": post.Divergences(), "warnings": post.Warnings})
	} else {
		fmt.Fprintln(c.stdout, post.Summary(), post.Warnings)
	}
}

type summaryCommand struct {
	File string `arg:""`
	JSON bool
}

func (s *summaryCommand) Run(c *console) error {
	f, _ := os.Open(s.File)
	d, err := posterior.ReadCSV(s.File, f)
	if err != nil {
		return err
	}
	post, err := mcl.Summarize(c.ctx, d)
	show(c, post, s.JSON)
	return err
}

type logpCommand struct {
	modelFlags
	At string
}

func nested(a mcl.Array) any {
	if len(a.Shape) == 0 {
		return posterior.Number(a.Values[0])
	}
	items := make([]any, a.Shape[0])
	for i := range items {
		n := len(a.Values) / len(items)
		items[i] = nested(mcl.Array{Shape: a.Shape[1:], Values: a.Values[i*n:][:n]})
	}
	return items
}

func (s *logpCommand) Run(c *console) error {
	p, err := s.bind(c)
	if err != nil {
		return err
	}
	d, err := p.LogDensity(c.ctx, mcl.File(osFiles{}, s.At))
	if err != nil {
		return err
	}
	gradient := map[string]any{}
	for i, parameter := range p.Parameters() {
		gradient[parameter.Name] = nested(d.Gradient[i])
	}
	return json.NewEncoder(c.stdout).Encode(map[string]any{"log_prior": posterior.Number(d.LogPrior), "log_likelihood": posterior.Number(d.LogLikelihood), "gradient": gradient})
}

type evalCommand struct {
	Text string `arg:""`
	Seed uint64
	JSON bool
}

func (s *evalCommand) Run(c *console) error {
	a, err := mcl.Eval(c.ctx, s.Text, s.Seed)
	if a == nil {
		return err
	}
	return json.NewEncoder(c.stdout).Encode(map[string]any{"value": nested(*a)})
}
