package repl

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/lang"
)

// A Column is what a file holds under one name.
type Column struct {
	Name     string
	Position int // from 1, if the table has no header
	Kind     ColumnKind
	Shape    []int
	Summary  string // of its values, or why they cannot be read
}

// A ColumnKind is the type that a column is declared with.
type ColumnKind string

// The kinds.
const (
	Unreadable ColumnKind = ""
	Numbers    ColumnKind = "real"
	Dates      ColumnKind = "date"
	Labels     ColumnKind = "index"
)

// A column is a declaration that a model gets if it reads one of its names, and does not define that itself.
type column struct {
	piece
	size    string // of its first axis, if it has one
	summary string
}

// A namer gives out names that are valid, and not in use.
type namer struct{ taken map[string]bool }

func (n namer) fresh(text string) string {
	base := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !isNameRune(r) }), "_")
	if !isVariableName(base) {
		base = strings.TrimSuffix("col_"+base, "_")
	}
	if !isVariableName(base) {
		base = "col"
	}
	name := base
	for i := 2; n.taken[name]; i++ {
		name = fmt.Sprint(base, "_", i)
	}
	n.taken[name] = true
	return name
}

func isVariableName(text string) bool {
	e, err := lang.ParseExpr("", text)
	name, ok := e.(*lang.Name)
	return err == nil && ok && name.Name == text && text != "pi" && text != "inf"
}

// readColumns returns a declaration for each column of the draft's files.
func (s *Session) readColumns(ctx context.Context, d draft) (columns []column, _ error) {
	var byFile [][]Column
	copies := map[string]int{}
	for _, file := range d.files {
		found, err := s.host.Columns(ctx, file, d.decimal)
		if err != nil {
			return nil, err
		}
		byFile = append(byFile, found)
		for _, c := range found {
			copies[strings.ToLower(c.Name)]++
		}
	}
	names, assigned := s.nameColumns(d, byFile)
	for i, found := range byFile {
		sizes := map[int]string{}
		for j, c := range found {
			if c.Kind == Unreadable {
				s.host.Note(fmt.Sprintf("the column %q is left out: %s", c.Name, c.Summary))
				continue
			}
			if len(c.Shape) > 0 && sizes[c.Shape[0]] == "" {
				sizes[c.Shape[0]] = names.fresh("N")
			}
			code := c.declaration(assigned[i][j], sizes, names)
			if copies[strings.ToLower(c.Name)] > 1 || c.Position > 0 && len(d.files) > 1 {
				code += " in " + quote(filepath.Base(d.files[i]))
			}
			script, err := lang.ParseScript(inputName, code)
			if err != nil {
				s.host.Note(fmt.Sprintf("the column %q is left out, since no declaration can spell it", c.Name))
				continue
			}
			next := column{piece: newPiece(script.Body[0], dataBlock), summary: c.Summary}
			if len(c.Shape) > 0 {
				next.size = sizes[c.Shape[0]]
			}
			columns = append(columns, next)
		}
	}
	return columns, nil
}

// nameColumns names each column, and returns what names the sizes. A valid name is never lost to a mended one.
func (s *Session) nameColumns(d draft, byFile [][]Column) (names namer, assigned [][]string) {
	names = namer{map[string]bool{}}
	for _, name := range s.calculator.Names() {
		names.taken[name] = true
	}
	for _, f := range d.funcs {
		names.taken[f.name] = true
	}
	for _, found := range byFile {
		assigned = append(assigned, make([]string, len(found)))
	}
	for _, valid := range []bool{true, false} {
		for i, found := range byFile {
			for j, c := range found {
				if isVariableName(c.Name) != valid {
					continue
				}
				assigned[i][j] = names.fresh(c.Name)
				if s.calculator.Has(c.Name) {
					s.host.Note(fmt.Sprintf("%s is a variable of the calculator, so the column is called %s",
						c.Name, assigned[i][j]))
				}
			}
		}
	}
	// A size that the model's own declarations bind is shared with them. Any other name of the model is avoided.
	for _, p := range slices.Concat(d.blocks[:]...) {
		for _, name := range p.defines {
			if !slices.Contains(p.reads, name) {
				names.taken[name] = true
			}
		}
	}
	return names, assigned
}

// declaration spells the column as the data block would. Its first axis has the size that is named for its length.
func (c Column) declaration(name string, sizes map[int]string, names namer) string {
	code := name + ": " + string(c.Kind)
	if c.Kind == Labels {
		code += "(" + names.fresh("n_"+name) + ")"
	}
	if len(c.Shape) > 0 {
		axes := []string{sizes[c.Shape[0]]}
		for _, length := range c.Shape[1:] {
			axes = append(axes, strconv.Itoa(length))
		}
		code += "[" + strings.Join(axes, ", ") + "]"
	}
	switch {
	case c.Position > 0:
		code += " from " + strconv.Itoa(c.Position)
	case name != c.Name:
		code += " from " + quote(c.Name)
	}
	return code
}

func (d *draft) allColumns() (declarations []piece) {
	for _, c := range d.columns {
		declarations = append(declarations, c.piece)
	}
	return declarations
}

// columnsFor returns the declarations that give the draft those of the names that only its files have.
func (d *draft) columnsFor(reads []string) (needed []piece) {
	if d.columns == nil {
		return nil
	}
	own, wanted := d.ownHomes(), map[string]bool{}
	for _, name := range reads {
		if _, defined := own[name]; !defined {
			wanted[name] = true
		}
	}
	chosen := make([]bool, len(d.columns))
	choose := func(gives func(column) bool) {
		for i, c := range d.columns {
			if _, hidden := own[c.name]; !hidden && gives(c) {
				chosen[i] = true
				for _, name := range c.defines {
					delete(wanted, name)
				}
			}
		}
	}
	choose(func(c column) bool { return wanted[c.name] })
	// A size that none of those binds takes the first column that does.
	choose(func(c column) bool {
		return slices.ContainsFunc(c.defines, func(name string) bool { return wanted[name] })
	})
	for i, c := range d.columns {
		if chosen[i] {
			needed = append(needed, c.piece)
		}
	}
	return needed
}

// declaredColumns returns the declarations that the model's text gets.
func (d *draft) declaredColumns() []piece {
	if d.columns == nil {
		return nil
	}
	_, reads := d.modelNeeds()
	return d.columnsFor(reads)
}

// lacksColumns reports whether the model would need further declarations to read the names.
func (d *draft) lacksColumns(reads []string) bool {
	if d.columns == nil {
		return false
	}
	_, own := d.modelNeeds()
	return len(d.columnsFor(slices.Concat(own, reads))) > len(d.columnsFor(own))
}

// noteOtherSize warns of a keep that would drop rows from a declared column, and not from those beside it.
func (s *Session) noteOtherSize(stmt lang.Stmt) {
	keep, ok := stmt.(*lang.Keep)
	if !ok {
		return
	}
	reads := newPiece(keep, dataBlock).reads
	for _, p := range s.blocks[dataBlock] {
		i := slices.IndexFunc(s.columns, func(c column) bool { return c.heading == p.heading && c.size != "" })
		if i >= 0 && slices.Contains(reads, p.name) && !slices.Contains(p.reads, s.columns[i].size) {
			s.host.Note(fmt.Sprintf("the columns that are not declared keep all their rows: "+
				"to drop those too, declare %s with the size %s", p.name, s.columns[i].size))
		}
	}
}

// ShowColumns prints the columns of the files that were loaded, if there are any.
func (s *Session) ShowColumns() error {
	if s.columns == nil {
		return nil
	}
	width := 0
	for _, c := range s.columns {
		width = max(width, table.Width(table.Printable(c.code)))
	}
	var text strings.Builder
	own := s.ownHomes()
	for _, c := range s.columns {
		code := table.Printable(c.code)
		if home, hidden := own[c.name]; hidden {
			c.summary += fmt.Sprintf("; the %s block has its own %s", home, c.name)
		}
		fmt.Fprintf(&text, "%s%s  # %s\n", code, strings.Repeat(" ", width-table.Width(code)), c.summary)
	}
	return s.host.Print(text.String())
}

func (s *Session) listColumns(context.Context) error {
	if s.columns == nil {
		return errors.New("there are no columns: type load and the name of a table")
	}
	return s.ShowColumns()
}
