package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/mcl-lang/mcl/posterior"
)

// A completeness says whether a run came to its end.
type completeness bool

const (
	finished completeness = true
	fragment completeness = false
)

// completenessOf judges a result by the error that came with it.
func completenessOf(outcome error) completeness {
	return completeness(!errors.Is(outcome, context.Canceled))
}

// completenessOfAll judges a result by the runs that it comes from.
func completenessOfAll(origins []posterior.Origin) completeness {
	return completeness(!slices.ContainsFunc(origins, func(o posterior.Origin) bool { return o.Fragment }))
}

// partialEnding is added to the name of a fragment that must stand aside. No pattern such as *.csv matches it.
const partialEnding = ".partial"

// placeResult returns where a result for some paths goes, and the files that it makes obsolete.
// A fragment replaces nothing but fragments. A finished result replaces any that stood aside for it too.
func placeResult(paths []string, state completeness) (places, obsolete []string) {
	var aside []string
	for _, path := range paths {
		aside = append(aside, path+partialEnding)
	}
	switch {
	case state == finished:
		return paths, slices.DeleteFunc(aside, func(path string) bool { return !holdsFragment(path) })
	case slices.ContainsFunc(paths, holdsResult):
		return aside, nil
	}
	return paths, nil
}

// holdsResult reports whether a file has anything in it that a fragment must not replace.
func holdsResult(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0 && !holdsFragment(path)
}

// holdsFragment reports whether the first row of a table is marked as part of a fragment.
func holdsFragment(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := userFiles{}.Open(path)
	if err != nil {
		return false
	}
	defer closeInput(file)
	const enough = 256 << 20 // for a header and a row of the widest table
	table := csv.NewReader(bufio.NewReader(io.LimitReader(file, enough)))
	table.Comment = '#'
	header, err := table.Read()
	if err != nil {
		return false
	}
	row, err := table.Read()
	if err != nil {
		return false
	}
	origins := posterior.NewOriginReader(path, header)
	origin, err := origins.Read(row)
	return err == nil && origin.Fragment
}

// writeTable writes a table that has no origin of its own. A fragment gains the column that marks it.
func (o *output) writeTable(state completeness, content func(io.Writer) error) error {
	if state == finished {
		return o.write(content)
	}
	return o.writeAs(fragment, func(w io.Writer) error {
		var text bytes.Buffer
		if err := content(&text); err != nil {
			return err
		}
		rows, err := csv.NewReader(&text).ReadAll()
		if err != nil {
			return err
		}
		mark := posterior.FinishedColumn
		for i := range rows {
			rows[i], mark = append(rows[i], mark), "0"
		}
		return csv.NewWriter(w).WriteAll(rows)
	})
}
