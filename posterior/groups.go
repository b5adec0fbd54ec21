package posterior

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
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

// MergeGroups is [Merge] for each label among the parts. It refuses groups that are not of one job.
func MergeGroups(parts ...Group) (merged []Group, err error) {
	var origins []Origin
	byLabel := map[string][]*Draws{}
	for _, part := range parts {
		if (part.Label == "") != (parts[0].Label == "") {
			return nil, errors.New("draws for groups of rows cannot be merged with draws for all the rows")
		}
		if byLabel[part.Label] == nil {
			merged = append(merged, Group{Label: part.Label})
		}
		byLabel[part.Label] = append(byLabel[part.Label], part.Draws)
		if part.Label != "" && part.Draws != nil {
			origins = append(origins, part.Origins...)
		}
	}
	if err := CheckGroupOrigins(origins); err != nil {
		return nil, err
	}
	for i, g := range merged {
		merged[i].Draws, err = Merge(byLabel[g.Label]...)
		if err != nil && g.Label != "" {
			err = fmt.Errorf("%w\nin the group %q", err, g.Label)
		}
		if err != nil {
			return nil, err
		}
	}
	return merged, nil
}

// WriteGroups writes one table like that of [Draws.WriteCSV], with the labels in a first column.
// It has the columns of all the groups, and a group's cells are empty in those that it lacks. If most cells of saved
// values would be empty, the table is long: it has a row for each number, under .variable and .value.
func WriteGroups(w io.Writer, groups []Group) error {
	var saved, own []string
	var origins []Origin
	var all []*Draws
	seen, draws, filled := map[string]bool{}, 0, 0
	for _, g := range groups {
		if err := g.checkShape(); err != nil {
			return err
		}
		origins, all = append(origins, g.Origins...), append(all, g.Draws)
		rows := len(g.Chains) * g.Len()
		draws += rows
		for _, name := range g.Names {
			if !isSamplerColumn(name) {
				filled += rows
			}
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
	if draws*len(saved) > 2*filled {
		return writeLong(w, groups)
	}
	names, out := append(saved, own...), bufio.NewWriterSize(w, 1<<16)
	angleNames, originNames := angleColumns(all...), OriginColumns(origins)
	places := []string{GroupColumn, chainColumn, iterationColumn, drawColumn}
	header := slices.Concat(places, names, angleNames, originNames)
	_, err := out.Write(csvLine(header))
	var text []byte
	for _, g := range groups {
		label := g.labelCell()
		columns, length := positions(g.Names, names), g.Len()
		endings := g.rowEndings(angleNames, originNames)
		for i := 0; i < len(g.Chains)*length && err == nil; i++ {
			text = appendPlace(append(text[:0], label...), i, length)
			row := g.Row(i/length, i%length)
			for _, j := range columns {
				text = append(text, ',')
				if j >= 0 {
					text = appendNumber(text, row[j])
				}
			}
			_, err = out.Write(append(text, endings[i/length]...))
		}
	}
	return out.Flush() // it returns any earlier error
}

func (g Group) labelCell() []byte { return csvCell(table.Guard(g.Label)) }

// appendPlace adds the chain, the iteration and the number of draw i, among chains of some length.
func appendPlace(text []byte, i, length int) []byte {
	for _, n := range []int{i / length, i % length, i} {
		text = strconv.AppendInt(append(text, ','), int64(n+1), 10)
	}
	return text
}

func csvCell(text string) []byte { return bytes.TrimSuffix(csvLine([]string{text}), []byte("\n")) }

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
