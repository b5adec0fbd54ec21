package data

import (
	"context"
	"fmt"
	"slices"
)

// Columns is a table that is stored column by column, as in a Parquet file.
type Columns interface {
	Names() []string
	// Len counts the rows.
	Len() int
	// Column starts to read the column at a position among the names, or says why that cannot be read.
	Column(i int) (CellReader, error)
}

// A CellReader reads a column from top to bottom.
type CellReader interface {
	// ReadCells fills cells from the next rows, of which there must be enough. It may reuse the memory of their texts.
	ReadCells(cells []Cell) error
}

func readColumns(ctx context.Context, source string, table Columns, wants []Want) (*Contents, error) {
	if table.Len() > maxValues {
		return nil, fmt.Errorf("%s: there are more than the limit of %d rows", source, maxValues)
	}
	names := slices.Clone(table.Names())
	for i, name := range names {
		names[i] = trimmed(name)
	}
	index := newNameIndex(names)
	contents := &Contents{names: withoutUnnamed(names), results: make(map[Want]result, len(wants))}
	for _, w := range wants {
		found, exact := index.find(decode(w.Name))
		if w.Column > 0 && w.Column <= len(names) && !exact {
			found, exact = []int{w.Column - 1}, true
		}
		switch {
		case w.Column == AllColumns: // that is for a table without names
		case len(found) == 1:
			if err := checkHeld(ctx, table.Len()*(len(contents.results)+1)); err != nil {
				return nil, fmt.Errorf("%s: %w", source, err)
			}
			a := Array{Name: names[found[0]], Shape: []int{table.Len()}, Exact: exact, source: source}
			contents.results[w] = readColumn(ctx, table, found[0], w, a)
		case len(found) > 1:
			contents.results[w] = result{err: fmt.Errorf("%s: %q could be the column %q or %q; rename one",
				source, w.Name, names[found[0]], names[found[1]])}
		}
	}
	return contents, ctx.Err()
}

func withoutUnnamed(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
}

// readColumn completes an array that has its name and shape.
func readColumn(ctx context.Context, table Columns, i int, w Want, a Array) result {
	ofTexts := notation{mark: '.', typed: true}
	if w.Decimal == ',' {
		ofTexts.mark, ofTexts.stated = 0, w.Decimal
	}
	c := newColumn(w, ofTexts)
	c.block = make([]float64, 0, table.Len())
	reader, err := table.Column(i)
	batch := make([]Cell, min(table.Len(), 512))
	for left := table.Len(); left > 0 && err == nil && c.fault == ""; left -= len(batch) {
		batch = batch[:min(len(batch), left)]
		if err = ctx.Err(); err == nil {
			err = reader.ReadCells(batch)
		}
		for j := 0; j < len(batch) && err == nil; j++ {
			c.addCell(&batch[j])
		}
	}
	if err != nil {
		return result{err: fmt.Errorf("%s, column %q: %w", a.source, a.Name, err)}
	}
	return c.finish(a)
}
