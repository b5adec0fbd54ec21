package posterior

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// A StanRun is what the comments of a Stan CSV file say of its run.
type StanRun struct {
	Model  string
	Method string // the sampler, or "" if that is not known
	Seed   uint64
	Warmup int
	// MaxTreeDepth is the most doublings that a trajectory of NUTS was allowed, or 0 if that is not known.
	MaxTreeDepth int
	// FirstChain is the number of chains in other parts of the run that come before these.
	FirstChain int
}

// mcl's own comments.
const (
	columnsKey = "mcl_columns" // pairs each column with its name in the draws, labels included
	fileKey    = "mcl_file"    // which of its run's files this is, as K/N
)

// stanComments has the settings that CmdStanPy and CmdStanR insist on. The draws are already thinned.
// The metric is the unit one because mcl's samplers move in whitened coordinates.
const stanComments = `# stan_version_major = 2
# stan_version_minor = 36
# stan_version_patch = 0
# model = %s
# method = sample
#   sample
#     num_samples = %d
#     num_warmup = %d
#     save_warmup = 0
#     thin = 1
#     algorithm = mcl
#       max_depth = %s
#       metric = unit_e
# id = %d
# random
#   seed = %d
# mcl_method = %s
# mcl_warmup = %d
# ` + fileKey + ` = %v
# ` + columnsKey + ` = %s
`

// CmdStanPy finds the draws between these two blocks of comments. mcl records no step size.
const (
	beforeStanDraws = "# Adaptation terminated\n# Step size = nan\n# No free parameters for unit metric\n"
	afterStanDraws  = "# \n# End of the draws\n"
)

// WriteStan writes one chain, counted from 0, as CmdStan would: comments, then the sampler's own columns, then the
// saved ones with the first index running fastest. Stan's indices are positions (level.2), so a comment holds the
// labels. The columns that Stan's readers need are added where d lacks them, and [ReadCSV] drops those again.
func (d *Draws) WriteStan(w io.Writer, chain int, run StanRun) error {
	if err := d.checkShape(); err != nil {
		return err
	}
	if chain < 0 || chain >= len(d.Chains) {
		return fmt.Errorf("there is no chain %d among %d", chain, len(d.Chains))
	}
	names, order := stanColumns(d.Schema())
	columns := samplerColumns(d.Names, run.Method)
	for _, j := range order {
		columns = append(columns, copiedColumn(names[j], j))
	}
	var header []string
	for _, column := range columns {
		header = append(header, column.name)
	}
	angleNames, originNames := angleColumns(d), OriginColumns(d.Origins)
	header = slices.Concat(header, angleNames, originNames)
	ending := d.rowEndings(angleNames, originNames)[chain]

	out := bufio.NewWriterSize(w, 1<<16)
	start := d.stanComments(chain, run, names) + string(csvLine(header)) + beforeStanDraws
	_, err := out.WriteString(start)
	var text []byte
	for i := 0; i < d.Len() && err == nil; i++ {
		row := d.Row(chain, i)
		text = text[:0]
		for _, column := range columns {
			text = append(appendNumber(text, column.value(row)), ',')
		}
		_, err = out.Write(append(text[:len(text)-1], ending...))
	}
	_, _ = out.WriteString(afterStanDraws)
	return out.Flush() // it returns any earlier error
}

func (d *Draws) stanComments(chain int, run StanRun, stanNames []string) string {
	pairs := make([][2]string, len(d.Names))
	for j, name := range d.Names {
		pairs[j] = [2]string{stanNames[j], name}
	}
	// CmdStanPy refuses a warm-up of 0, and files that differ in it, as shards do. Those state 1.
	warmup := max(run.Warmup, 1)
	if d.Origin(chain).Shard.N > 1 {
		warmup = 1
	}
	maxDepth := "inf"
	if run.MaxTreeDepth > 0 {
		maxDepth = fmt.Sprint(run.MaxTreeDepth)
	}
	return fmt.Sprintf(stanComments, strings.Trim(commentJSON(run.Model), `"`), d.Len(), warmup, maxDepth,
		run.FirstChain+chain+1, run.Seed, cmp.Or(run.Method, "unknown"), run.Warmup,
		Part{chain + 1, len(d.Chains)}, commentJSON(pairs))
}

// commentJSON also escapes what readers take for a setting wherever it stands in a comment.
func commentJSON[T string | [][2]string](value T) string {
	text, _ := json.Marshal(value) // strings cannot fail
	return commentEscapes.Replace(string(text))
}

var commentEscapes = strings.NewReplacer(
	"=", `\u003d`, "#", `\u0023`, "(", `\u0028`, "fixed_param", `fixed\u005fparam`,
	"Adaptation terminated", `Adaptation\u0020terminated`,
)

// A stanColumn is a column of a Stan file, which is made from each row of the draws.
type stanColumn struct {
	name  string
	value func(row []float64) float64
}

func copiedColumn(name string, j int) stanColumn {
	return stanColumn{name, func(row []float64) float64 { return row[j] }}
}

// samplerColumns returns the seven columns of CmdStan's NUTS, and then any others of the sampler's own.
// A value that mcl does not know is NaN.
func samplerColumns(names []string, method string) (columns []stanColumn) {
	standard := []string{
		"lp__", "accept_stat__", "stepsize__", "treedepth__", "n_leapfrog__", "divergent__", "energy__",
	}
	steps := slices.Index(names, "n_leapfrog__")
	for _, name := range standard {
		j, value := slices.Index(names, name), func([]float64) float64 { return math.NaN() }
		switch {
		case j >= 0:
			value = copiedColumn(name, j).value
		case name == "treedepth__" && method == "nuts" && steps >= 0:
			// The doublings that were completed: k of them take 2^k - 1 steps.
			value = func(row []float64) float64 { return math.Logb(row[steps] + 1) }
		case name == "divergent__", method != "" && (name == "treedepth__" || name == "n_leapfrog__"):
			// No draw was flagged, other samplers build no tree, and independent draws take no steps.
			value = func([]float64) float64 { return 0 }
		}
		columns = append(columns, stanColumn{name, value})
	}
	for j, name := range names {
		if isSamplerColumn(name) && !slices.Contains(standard, name) {
			columns = append(columns, copiedColumn(name, j))
		}
	}
	return columns
}
