package data

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// A Workbook is a spreadsheet's file.
type Workbook interface{ Sheets() []Sheet }

// A Sheet is one table of a workbook, with whatever people put around it.
type Sheet struct {
	Name   string
	Hidden bool
	// Read returns the first rows that are not empty, at most so many.
	Read func(ctx context.Context, most int) ([]SheetRow, error)
}

// A SheetRow holds the cells of a row from its first column on. Empty ones at its end may be left out.
type SheetRow struct {
	Number int // as the spreadsheet shows it
	Cells  []Cell
}

func readWorkbook(ctx context.Context, source string, book Workbook, wants []Want) (*Contents, error) {
	sheet, err := chooseSheet(ctx, source, book.Sheets(), wants)
	if err != nil {
		return nil, err
	}
	source = fmt.Sprintf("%s, sheet %q", source, sheet.Name)
	rows, err := sheet.Read(ctx, math.MaxInt)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return newSheetTable(rows).read(source, wants)
}

// chooseSheet takes the one visible sheet that has any of the wanted columns. It does not prefer the sheet with
// more of them, as the others may be optional or come from another file.
func chooseSheet(ctx context.Context, source string, sheets []Sheet, wants []Want) (Sheet, error) {
	var filled, matching []Sheet
	var hidden []string
	numbered := slices.ContainsFunc(wants, func(w Want) bool { return w.Column > 0 }) // any sheet has a column 1
	for _, sheet := range sheets {
		rows, err := sheet.Read(ctx, sampleRows)
		switch {
		case err != nil:
			return Sheet{}, fmt.Errorf("%s, sheet %q: %w", source, sheet.Name, err)
		case len(rows) == 0:
			continue
		}
		l := newSheetTable(rows).layout(wants)
		switch matches := l != nil && (l.matches > 0 || l.headless || numbered); {
		case sheet.Hidden && matches:
			hidden = append(hidden, sheet.Name)
		case matches:
			matching = append(matching, sheet)
		case !sheet.Hidden:
			filled = append(filled, sheet)
		}
	}
	ask := func(cause string, names []string) (Sheet, error) {
		return Sheet{}, fmt.Errorf("%s: %s; name the one to read, as in %q",
			source, fmt.Sprintf(cause, names), source+"#"+names[0])
	}
	switch {
	case len(matching) == 1:
		return matching[0], nil
	case len(matching) > 1:
		return ask("the sheets %q each have columns that the model reads", sheetNames(matching))
	case hidden != nil:
		return ask("the model's columns are only in hidden sheets, %q", hidden)
	case len(filled) == 1:
		return filled[0], nil
	case len(filled) > 1:
		return ask("none of the sheets %q has a header with a column that the model reads", sheetNames(filled))
	}
	return Sheet{}, fmt.Errorf("%s: there is no visible sheet with values to read", source)
}

func sheetNames(sheets []Sheet) (names []string) {
	for _, sheet := range sheets {
		names = append(names, sheet.Name)
	}
	return names
}
