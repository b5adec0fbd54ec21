package formats

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/mcl-lang/mcl/internal/data"
)

const parquetFile = "Parquet file"

// Parquet is an open Parquet file. It is a [data.Columns], and decodes only the columns that are read.
type Parquet struct {
	file    *parquet.File
	columns []parquetColumn
}

// A parquetColumn is stored in the file, or is an index of pandas that counts in steps, or cannot be read.
type parquetColumn struct {
	name    string
	stored  *parquet.Column
	counter *rangeIndex
	refusal string
}

func openParquet(whole *io.SectionReader) (p *Parquet, err error) {
	defer catchDamage(parquetFile, &err)
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(parquetFile, err)
	}
	if file.NumRows() < 0 {
		return nil, damaged(parquetFile, "it has a negative number of rows")
	}
	p = &Parquet{file: file}
	for _, column := range file.Root().Columns() {
		p.columns = append(p.columns, parquetColumn{name: column.Name(), stored: column})
	}
	p.applyPandasMetadata()
	return p, nil
}

// rangeIndex is how pandas records an index that it does not store.
type rangeIndex struct {
	Kind, Name  string
	Start, Step int64
}

// applyPandasMetadata takes in what only pandas' notes say of the columns: see "Storing pandas DataFrame objects
// in Apache Parquet format" in its developer's guide.
func (p *Parquet) applyPandasMetadata() {
	var notes struct {
		Indices []rangeIndex `json:"index_columns"`
		Columns []struct {
			Field string `json:"field_name"`
			Type  string `json:"numpy_type"`
		}
	}
	text, _ := p.file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &notes) // it skips what has another shape, such as the name of a stored index
	types := map[string]string{}
	for _, column := range notes.Columns {
		types[column.Field] = column.Type
	}
	for i := range p.columns {
		c := &p.columns[i]
		switch kind, _, _ := strings.Cut(types[c.name], "["); kind {
		case "timedelta64", "duration":
			c.refusal = "it holds durations, which have no one unit; save them as numbers, such as of seconds"
		case "period":
			c.refusal = "it holds pandas' periods; save them as dates"
		}
		if strings.HasPrefix(c.name, "__index_level_") {
			c.name = ""
		}
	}
	for _, index := range notes.Indices {
		if index.Kind == "range" && index.Name != "" && p.file.Root().Column(index.Name) == nil {
			p.columns = append(p.columns, parquetColumn{name: index.Name, counter: &index})
		}
	}
}

// Names lists the columns. An index that pandas stored without a name has none.
func (p *Parquet) Names() []string {
	names := make([]string, len(p.columns))
	for i, c := range p.columns {
		names[i] = c.name
	}
	return names
}

// Len counts the rows.
func (p *Parquet) Len() int { return int(p.file.NumRows()) }

// Column starts to read a column from its first row.
func (p *Parquet) Column(i int) (cells data.CellReader, err error) {
	defer catchDamage(parquetFile, &err)
	c := p.columns[i]
	switch {
	case c.refusal != "":
		return nil, errors.New(c.refusal)
	case c.counter != nil:
		return new(*c.counter), nil
	case !c.stored.Leaf() || c.stored.Repeated():
		return nil, errors.New("it holds lists or records; save each of their parts as a column")
	}
	var size int64
	for _, group := range p.file.Metadata().RowGroups {
		size += group.Columns[c.stored.Index()].MetaData.TotalUncompressedSize
	}
	if size > maxStreamed {
		return nil, fmt.Errorf("it expands to more than the limit of %d GB", maxStreamed>>30)
	}
	convert, err := converterFor(c.stored.Type())
	if err != nil {
		return nil, err
	}
	return &pageReader{pages: c.stored.Pages(), convert: convert, left: p.Len()}, nil
}

func (r *rangeIndex) ReadCells(cells []data.Cell) error {
	for i := range cells {
		setInteger(&cells[i], r.Start)
		r.Start += r.Step
	}
	return nil
}

// A pageReader reads a stored column, and holds one page of it at a time.
type pageReader struct {
	pages   parquet.Pages
	convert converter
	left    int // rows, of those that the file says it has

	page   parquet.Page
	values parquet.ValueReader // of page
	batch  []parquet.Value
}

func (r *pageReader) ReadCells(cells []data.Cell) (err error) {
	defer catchDamage(parquetFile, &err)
	if len(r.batch) < len(cells) {
		r.batch = make([]parquet.Value, len(cells))
	}
	r.left -= len(cells)
	for len(cells) > 0 {
		n, err := r.readValues(r.batch[:len(cells)])
		if err != nil {
			return damaged(parquetFile, err)
		}
		for i, value := range r.batch[:n] {
			if value.IsNull() {
				cells[i].Kind = data.Empty
			} else {
				r.convert(&cells[i], value)
			}
		}
		cells = cells[n:]
	}
	if r.left == 0 {
		if n, _ := r.readValues(make([]parquet.Value, 1)); n > 0 {
			return damaged(parquetFile, "a column is longer than the table")
		}
	}
	return nil
}

// readValues reads at least one value, unless it fails.
func (r *pageReader) readValues(values []parquet.Value) (int, error) {
	for {
		if r.page != nil {
			n, err := r.values.ReadValues(values)
			if n > 0 {
				return n, nil
			}
			if err != nil && err != io.EOF {
				return 0, err
			}
			parquet.Release(r.page)
			r.page = nil
		}
		page, err := r.pages.ReadPage()
		if err != nil {
			return 0, err
		}
		r.page, r.values = page, page.Values()
	}
}
