package mcl_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/mcl-lang/mcl"

func goList(t *testing.T, args ...string) []string {
	output, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestImportsPointOneWay(t *testing.T) {
	// Each package of the library, with those of the project that it may import. The root is "".
	library := map[string][]string{
		"": {
			"/lang", "/stdlib", "/ad", "/infer", "/infer/montecarlo", "/posterior",
			"/internal/trace", "/internal/model", "/internal/density", "/internal/fit", "/internal/generate",
			"/internal/sample", "/internal/settings", "/internal/data", "/internal/estimates", "/internal/guard",
			"/internal/gradcheck", "/internal/table", "/internal/compare", "/internal/element",
		},
		"/internal/compare": {
			"/internal/sample", "/internal/generate", "/internal/density", "/internal/trace", "/internal/model",
			"/internal/data", "/posterior", "/stdlib", "/lang", "/ad", "/internal/table",
		},
		"/internal/sample": {
			"/internal/generate", "/internal/density", "/internal/trace", "/internal/model", "/internal/settings",
			"/infer", "/infer/montecarlo", "/posterior", "/lang", "/ad", "/internal/await", "/internal/gradcheck",
			"/internal/table", "/infer/search",
		},
		"/internal/generate": {
			"/internal/density", "/internal/trace", "/internal/model", "/internal/data", "/posterior",
			"/stdlib", "/lang", "/ad", "/internal/table", "/internal/latent",
		},
		"/internal/fit": {
			"/internal/density", "/internal/model", "/internal/settings", "/infer/optimize", "/infer/search", "/posterior",
			"/stdlib", "/lang", "/ad", "/internal/table", "/internal/latent",
		},
		"/internal/quadrature": {"", "/posterior"},
		"/internal/density": {
			"/infer/optimize",
			"/internal/model", "/internal/latent", "/infer", "/infer/search", "/posterior", "/stdlib", "/lang", "/ad",
		},
		"/internal/trace": {
			"/internal/model", "/internal/data", "/internal/settings", "/stdlib", "/lang", "/ad", "/internal/await",
			"/internal/element",
		},
		"/internal/model":     {"/posterior", "/stdlib", "/lang", "/ad", "/internal/element", "/internal/vec"},
		"/internal/modeltest": {"/internal/model", "/infer", "/ad"},
		"/internal/mcltest":   {"", "/posterior"},
		"/internal/guard":     {"/stdlib", "/ad", "/internal/await"},
		"/internal/settings":  {"/infer", "/infer/optimize", "/lang"},
		"/infer": {
			"/internal/await", "/posterior", "/infer/optimize", "/internal/vec", "/internal/version",
			"/infer/search", "/infer/temper", "/internal/lanes", "/internal/table",
		},
		"/infer/search":       {"/internal/lanes", "/internal/vec"},
		"/infer/temper":       {"/internal/lanes", "/internal/vec"},
		"/internal/lanes":     {"/internal/vec"},
		"/posterior":          {"/internal/await", "/internal/element", "/internal/vec", "/internal/table"},
		"/infer/montecarlo":   {"/infer", "/infer/optimize", "/posterior"},
		"/infer/optimize":     {"/internal/dense", "/internal/vec"},
		"/internal/element":   {"/lang"},
		"/diagnostic":         {},
		"/internal/estimates": {"/posterior", "/internal/table"},
		"/internal/table":     {},
		"/internal/version":   {},
		"/internal/await":     {},
		"/internal/fault":     {},
		"/internal/memory":    {},
		"/internal/blackbox":  {"/internal/gradcheck", "/internal/vec"},
		"/internal/gradcheck": {"/internal/vec"},
		"/internal/data":      {"/internal/table"},
		"/stdlib": {
			"/ad", "/internal/vec", "/internal/sparse", "/internal/numeric", "/internal/blackbox", "/internal/gradcheck",
		},
		"/lang":             {},
		"/internal/latent":  {"/ad", "/internal/sparse", "/internal/vec"},
		"/internal/sparse":  {"/internal/dense", "/internal/vec"},
		"/internal/dense":   {"/internal/vec"},
		"/ad":               {"/internal/dense", "/internal/numeric", "/internal/vec"},
		"/internal/numeric": {"/internal/vec"},
		"/internal/vec":     {},
	}
	// The rest is the command, which has no statistics of its own.
	engine := []string{
		"/internal/trace", "/internal/model", "/internal/density", "/internal/fit", "/internal/generate",
		"/internal/sample", "/internal/compare", "/ad", "/internal/vec",
	}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := strings.Fields(line)
		allowed, inLibrary := library[strings.TrimPrefix(paths[0], module)]
		for _, path := range paths[1:] {
			name, ours := strings.CutPrefix(path, module)
			// Any package may spread its work over goroutines, keep to a limit, and say what is wrong with its result.
			if name == "/internal/fault" || name == "/internal/memory" || name == "/diagnostic" {
				continue
			}
			if ours && (inLibrary && !slices.Contains(allowed, name) || !inLibrary && slices.Contains(engine, name)) {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}

// A program that embeds mcl, with its plots and reports, must not link the libraries for the formats of files.
func TestFormatsStayInTheCommand(t *testing.T) {
	libraries := []string{"github.com/parquet-go/", "github.com/xuri/", "github.com/klauspost/"}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...") {
		paths := strings.Fields(line)
		name := strings.TrimPrefix(paths[0], module)
		inCommand := slices.ContainsFunc([]string{"/cmd/"}, func(prefix string) bool {
			return strings.HasPrefix(name, prefix)
		})
		for _, library := range libraries {
			if !inCommand && strings.Contains(line, " "+library) {
				t.Errorf("%s depends on %s", paths[0], library)
			}
		}
	}
}

func TestTheLibraryNeedsNoTerminalOrCommandLine(t *testing.T) {
	allowed := []string{
		module, "gonum.org/v1/gonum/", "github.com/alecthomas/participle/", "github.com/agnivade/levenshtein",
		"golang.org/x/text/", "golang.org/x/net/html", "golang.org/x/sys/cpu", "golang.org/x/tools/container/intsets",
	}
	for _, line := range goList(t, "-deps", "-f", "{{.ImportPath}} {{.Standard}}", ".") {
		path, standard, _ := strings.Cut(line, " ")
		known := standard == "true" ||
			slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
		if !known || slices.Contains([]string{"flag", "os/signal", "os/exec", "image"}, path) {
			t.Errorf("the root package depends on %s", path)
		}
	}
}
