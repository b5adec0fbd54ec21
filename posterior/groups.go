package posterior

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/mcl-lang/mcl/internal/table"
)

// GroupColumn holds the labels in a table of several groups.
const GroupColumn = ".group"

// A Group is the draws for one group of a data set's rows. Its label is empty if the rows were not grouped.
type Group struct {
	Label string
	*Draws
}

// WriteGroups writes one table like that of [Draws.WriteCSV], with the labels in a first column.
// It has the columns of all the groups, and a group's cells are empty in those that it lacks.
func WriteGroups(w io.Writer, groups []Group) error {
	var saved, own []string
	var origins []Origin
	seen := map[string]bool{}
	for _, g := range groups {
		if err := g.checkShape(); err != nil {
			return err
		}
		origins = append(origins, g.Origins...)
		for _, name := range g.Names {
			switch {
			case seen[name]:
			case isSamplerColumn(name):
				own = append(own, name)
			default:
				saved = append(saved, name)
			}
			seen[name] = true
		}
	}
	names, out := append(saved, own...), bufio.NewWriterSize(w, 1<<16)
	originNames := OriginColumns(origins)
	header := slices.Concat([]string{GroupColumn, chainColumn, iterationColumn, drawColumn}, names, originNames)
	_, err := out.Write(csvLine(header))
	var text []byte
	for _, g := range groups {
		label, columns, length := bytes.TrimSuffix(csvLine([]string{table.Guard(g.Label)}), []byte("\n")), positions(g.Names, names), g.Len()
		endings := g.rowEndings(originNames)
		for i := 0; i < len(g.Chains)*length && err == nil; i++ {
			text = append(text[:0], label...)
			for _, n := range []int{i / length, i % length, i} {
				text = strconv.AppendInt(append(text, ','), int64(n+1), 10)
			}
			row := g.Row(i/length, i%length)
			for _, j := range columns {
				if text = append(text, ','); j >= 0 {
					text = appendNumber(text, row[j])
				}
			}
			_, err = out.Write(append(text, endings[i/length]...))
		}
	}
	return out.Flush() // it returns any earlier error
}

func csvLine(cells []string) []byte {
	var line bytes.Buffer
	_ = csv.NewWriter(&line).WriteAll([][]string{cells}) // a buffer cannot fail
	return line.Bytes()
}

// positions returns where in list each of the wanted names is, or -1.
func positions(list, wanted []string) []int {
	after := make(map[string]int, len(list))
	for i, name := range list {
		after[name] = i + 1
	}
	found := make([]int, len(wanted))
	for i, name := range wanted {
		found[i] = after[name] - 1
	}
	return found
}
