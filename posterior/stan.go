package posterior

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A StanRun is what the comments of a Stan CSV file say of its run.
type StanRun struct {
	Model  string
	Seed   uint64
	Warmup int
	// FirstChain is the number of chains in other parts of the run that come before these.
	FirstChain int
}

// columnsKey starts the comment that pairs each column with its name in the draws, labels included.
const columnsKey = "mcl_columns"

// fileKey starts the comment that says which of its run's files this is, as K/N.
const fileKey = "mcl_file"

// stanComments has the settings that readers of these files insist on. The draws are already thinned.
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
# id = %d
# random
#   seed = %d
# ` + fileKey + ` = %v
# ` + columnsKey + ` = %s
`

// WriteStan writes one chain, counted from 0, as CmdStan would: comments, then the sampler's own columns, then the saved
// ones with the first index running fastest. Stan's indices are positions (level.2), so a comment holds the labels.
func (d *Draws) WriteStan(w io.Writer, chain int, run StanRun) error {
	if err := d.checkShape(); err != nil {
		return err
	}
	if chain < 0 || chain >= len(d.Chains) {
		return fmt.Errorf("there is no chain %d among %d", chain, len(d.Chains))
	}
	names, order := stanColumns(d.Names)
	pairs, header := make([][2]string, len(names)), make([]string, len(names))
	for j := range names {
		pairs[j], header[j] = [2]string{names[j], d.Names[j]}, names[order[j]]
	}
	originNames := OriginColumns(d.Origins)
	header = append(header, originNames...)
	ending := d.rowEndings(originNames)[chain]
	// Readers split a comment at = and #, so those are escaped too.
	quote := func(value any) string {
		text, _ := json.Marshal(value) // strings cannot fail
		return strings.NewReplacer("=", `\u003d`, "#", `\u0023`).Replace(string(text))
	}
	out := bufio.NewWriterSize(w, 1<<16)
	_, err := fmt.Fprintf(out, stanComments+"%s", strings.Trim(quote(run.Model), `"`), d.Len(), run.Warmup, run.FirstChain+chain+1, run.Seed, Part{chain + 1, len(d.Chains)}, quote(pairs), csvLine(header))
	var text []byte
	for i := 0; i < d.Len() && err == nil; i++ {
		row := d.Row(chain, i)
		text = text[:0]
		for _, j := range order {
			text = append(appendNumber(text, row[j]), ',')
		}
		_, err = out.Write(append(text[:len(text)-1], ending...))
	}
	return out.Flush() // it returns any earlier error
}

// stanColumns returns each column's name in Stan's style, and the order in which Stan would write them.
func stanColumns(names []string) (stan []string, order []int) {
	var arrays []string
	members := map[string][]int{}
	for j, name := range names {
		array, _, _ := strings.Cut(name, "[")
		if isSamplerColumn(name) {
			order = append(order, j)
		} else if members[array] = append(members[array], j); len(members[array]) == 1 {
			arrays = append(arrays, array)
		}
	}
	stan = slices.Clone(names)
	for _, array := range arrays {
		columns := members[array]
		if names[columns[0]] == array {
			order = append(order, columns...)
			continue
		}
		indices := make([][]string, len(columns))
		for i, j := range columns {
			indices[i] = strings.Split(strings.TrimSuffix(strings.TrimPrefix(names[j], array+"["), "]"), ",")
		}
		places, sorted := gridPlaces(indices), make([]int, len(columns))
		for i, j := range columns {
			stan[j], sorted[i] = array, i
			for _, n := range places[i] {
				stan[j] += "." + strconv.Itoa(n)
			}
			slices.Reverse(places[i])
		}
		slices.SortFunc(sorted, func(a, b int) int { return slices.Compare(places[a], places[b]) })
		for _, i := range sorted {
			order = append(order, columns[i])
		}
	}
	return stan, order
}

// gridPlaces numbers the indices on each axis from 1, in the order that they appear.
// Elements that fill no grid, as when labels hold commas, are numbered as a list.
func gridPlaces(indices [][]string) [][]int {
	places, cells := make([][]int, len(indices)), 1
	if !slices.ContainsFunc(indices, func(index []string) bool { return len(index) != len(indices[0]) }) {
		for axis := range indices[0] {
			seen := map[string]int{}
			for i, index := range indices {
				if seen[index[axis]] == 0 {
					seen[index[axis]] = len(seen) + 1
				}
				places[i] = append(places[i], seen[index[axis]])
			}
			cells = min(cells*len(seen), len(indices)+1)
		}
	}
	// What follows a comma and a space is the rest of a label, even if all labels end alike.
	spaced := slices.ContainsFunc(indices[0], func(part string) bool { return strings.HasPrefix(part, " ") })
	if cells != len(indices) || spaced {
		for i := range places {
			places[i] = []int{i + 1}
		}
	}
	return places
}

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

// restore gives the draws of a Stan file the names and the order of columns that they had before they were written.
func (s stanSettings) restore(d *Draws) (*Draws, error) {
	if s["save_warmup"] == "1" || s["save_warmup"] == "true" {
		return nil, errors.New("the file holds warm-up draws, which would pass for the posterior's")
	}
	if want, err := strconv.Atoi(s["num_samples"]); err == nil && s["thin"] == "1" && d.Len() < want {
		return nil, fmt.Errorf("the file has %d of its %d draws; was it cut short?", d.Len(), want)
	}
	if d.Origins != nil {
		// Without these comments the file belongs to no set.
		_, _ = fmt.Sscanf(s[fileKey], "%d/%d", &d.Origins[0].stanFile.K, &d.Origins[0].stanFile.N)
		d.Origins[0].stanSeed = s["seed"]
	}
	if s[columnsKey] == "" {
		for j, name := range d.Names {
			if array, index, ok := strings.Cut(name, "."); ok {
				d.Names[j] = array + "[" + strings.ReplaceAll(index, ".", ",") + "]"
			}
		}
		return d, nil
	}
	var pairs [][2]string
	err := json.Unmarshal([]byte(s[columnsKey]), &pairs)
	var stan, names []string
	for _, pair := range pairs {
		stan, names = append(stan, pair[0]), append(names, pair[1])
	}
	columns := positions(d.Names, stan)
	if err != nil || len(columns) != len(d.Names) || slices.Contains(columns, -1) {
		return nil, fmt.Errorf("the columns are not those that the comment %s lists", columnsKey)
	}
	d = d.take(columns)
	d.Names = names
	return d, nil
}
