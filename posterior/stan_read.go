package posterior

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// stanSettings holds the comments of the form "# key = value" that start a Stan CSV file.
type stanSettings map[string]string

// readStanSettings reads any comments at the start of a file, and counts their lines.
func readStanSettings(r *bufio.Reader) (settings stanSettings, lines int) {
	settings = stanSettings{}
	for next, _ := r.Peek(1); string(next) == "#"; next, _ = r.Peek(1) {
		line, _ := r.ReadString('\n') // the reader of the table meets any error again
		key, value, _ := strings.Cut(line[1:], "=")
		settings[strings.TrimSpace(key)] = strings.TrimSuffix(strings.TrimSpace(value), " (Default)")
		lines++
	}
	return settings, lines
}

// otherMethods says what CmdStan writes when it does not sample.
var otherMethods = map[string]string{
	"laplace":             "draws from a normal approximation",
	"pathfinder":          "draws from a variational approximation",
	"variational":         "draws from a variational approximation",
	"optimize":            "a point estimate",
	"generate_quantities": "quantities without the sampler's record of the draws that they were made from",
	"diagnose":            "a test of the gradient",
	"log_prob":            "the log density at given points",
}

// checkMethod refuses what is no Markov chain of the posterior, since R-hat and ESS would vouch for it all the same.
func (s stanSettings) checkMethod() error {
	const advice = "so its convergence cannot be judged; use the output of method=sample"
	switch method := s["method"]; {
	case otherMethods[method] != "":
		return fmt.Errorf("this is the output of Stan's %s method: it holds %s and no Markov chain, %s",
			method, otherMethods[method], advice)
	case method != "" && method != "sample":
		return fmt.Errorf("this is the output of Stan's method %.40q and no Markov chain, %s", method, advice)
	case s["algorithm"] == "fixed_param" || s["sampler_t"] == "Fixed_param":
		return errors.New("this is the output of Stan's fixed_param algorithm, which holds the parameters at their " +
			"starts: it is no Markov chain of the posterior")
	case s["save_warmup"] == "1" || s["save_warmup"] == "true":
		return errors.New("the file holds warm-up draws, which would pass for the posterior's")
	}
	return nil
}

// checkNotApproximate knows Stan's approximations by the column of their own density, which they keep when
// R or Python saves them as a plain table.
func checkNotApproximate(header []string) error {
	for _, name := range []string{"lp_approx__", "log_q__", "log_g__"} {
		if slices.Contains(header, name) {
			return fmt.Errorf("the column %s marks draws from one of Stan's approximations (Laplace, Pathfinder or "+
				"variational): they are no Markov chain, so their convergence cannot be judged", name)
		}
	}
	return nil
}

// checkWhole refuses a file of so many draws that is cut short. Stan ends every line, and the file with comments.
func (s stanSettings) checkWhole(draws int, end *lineWatcher) error {
	transitions, err := strconv.Atoi(s["num_samples"])
	thin, _ := strconv.Atoi(s["thin"])
	thin = max(thin, 1)
	switch want := (transitions + thin - 1) / thin; {
	case err == nil && draws < want:
		return fmt.Errorf("the file has %d of its %d draws; was it cut short?", draws, want)
	case end.inComment:
	case end.length > 0:
		return errors.New("the last row has no line end, so its last number may be incomplete; was the file cut short?")
	case err != nil:
		return errors.New("the file has neither its number of draws nor Stan's last comments; was it cut short?")
	}
	return nil
}

// isDiagnosticFile recognises CmdStan's diagnostic_file, which has the comments of a file of draws. Its columns are
// the unconstrained parameters, their momenta and their gradients.
func isDiagnosticFile(columns []string) bool {
	columns = slices.DeleteFunc(slices.Clone(columns), isSamplerColumn)
	n := len(columns) / 3
	for j, name := range columns[:n] {
		if columns[n+j] != "p_"+name || columns[2*n+j] != "g_"+name {
			return false
		}
	}
	return n > 0 && len(columns) == 3*n
}

// restore gives the draws of a Stan file the names and the order of columns that they had before they were written.
func (s stanSettings) restore(d *Draws) (*Draws, error) {
	if d.Origins != nil {
		// Without these comments the file belongs to no set.
		_, _ = fmt.Sscanf(s[fileKey], "%d/%d", &d.Origins[0].stanFile.K, &d.Origins[0].stanFile.N)
		d.Origins[0].stanSeed = s["seed"]
	}
	if s[columnsKey] == "" {
		if isDiagnosticFile(d.Names) {
			return nil, errors.New("this is Stan's diagnostic file, whose values are on the unconstrained scale; " +
				"use its output file")
		}
		for j, name := range d.Names {
			d.Names[j] = elementName(name)
		}
		return d, nil
	}
	var pairs [][2]string
	err := json.Unmarshal([]byte(s[columnsKey]), &pairs)
	var stan, names []string
	for _, pair := range pairs {
		stan, names = append(stan, pair[0]), append(names, pair[1])
	}
	columns, matches := positions(d.Names, stan), err == nil && len(pairs) > 0
	for j, place := range positions(stan, d.Names) {
		matches = matches && (place >= 0 || isSamplerColumn(d.Names[j]))
	}
	if !matches || slices.Contains(columns, -1) {
		return nil, fmt.Errorf("the columns are not those that the comment %s lists", columnsKey)
	}
	d = d.take(columns)
	d.Names = names
	return d, nil
}
