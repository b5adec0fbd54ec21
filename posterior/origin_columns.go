package posterior

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A table holds each row's origin in these columns, as whole numbers, so that it stays a plain table.
const (
	modelColumn  = "model__"
	dataColumn   = "data__"
	outputColumn = "output__"
	shardColumn  = "shard__"
	shardsColumn = "shards__"
	// These are there only for a job with groups, and for tempered draws.
	groupsColumn    = "groups__"
	groupDataColumn = "group_data__"
	temperedColumn  = "tempered__"
	// FinishedColumn is 0 in a fragment.
	FinishedColumn = "finished__"
)

var originColumns = []string{
	modelColumn, dataColumn, outputColumn, shardColumn, shardsColumn,
	groupsColumn, groupDataColumn, temperedColumn, FinishedColumn,
}

// IsOriginColumn reports whether a column is among those that hold an origin.
func IsOriginColumn(name string) bool { return slices.Contains(originColumns, name) }

// OriginColumns returns the columns that a table needs for the origins of its rows.
func OriginColumns(origins []Origin) []string {
	if !slices.ContainsFunc(origins, func(o Origin) bool { return o.known() || o.Fragment }) {
		return nil
	}
	grouped := slices.ContainsFunc(origins, func(o Origin) bool { return o.Groups > 0 })
	tempered := slices.ContainsFunc(origins, func(o Origin) bool { return o.Tempered })
	return slices.DeleteFunc(slices.Clone(originColumns), func(name string) bool {
		return (name == groupsColumn || name == groupDataColumn) && !grouped || name == temperedColumn && !tempered
	})
}

// Cells returns the origin's values in the named columns. What is unknown is NaN.
func (o Origin) Cells(columns []string) []float64 {
	values := map[string]float64{}
	if o.known() {
		values = map[string]float64{
			modelColumn: float64(o.Model), dataColumn: float64(o.Data), outputColumn: float64(o.Output),
			shardColumn: float64(o.Shard.K), shardsColumn: float64(o.Shard.N), groupsColumn: float64(o.Groups),
			groupDataColumn: float64(o.GroupData), temperedColumn: 0, FinishedColumn: 1,
		}
	}
	if o.Tempered {
		values[temperedColumn] = 1
	}
	if o.Fragment {
		values[FinishedColumn] = 0
	}
	cells := make([]float64, len(columns))
	for i, name := range columns {
		value, ok := values[name]
		if !ok {
			value = math.NaN()
		}
		cells[i] = value
	}
	return cells
}

// An OriginReader finds the origin of each row of a table.
type OriginReader struct {
	file   string
	names  []string
	fields []int
	// Neighbouring rows nearly always have the same origin, which is then parsed once.
	lastCells []string
	last      Origin
}

// NewOriginReader prepares for the rows under a header, in the named file.
func NewOriginReader(file string, header []string) OriginReader {
	r := OriginReader{file: file}
	for field, name := range header {
		if IsOriginColumn(name) {
			r.names, r.fields = append(r.names, name), append(r.fields, field)
		}
	}
	return r
}

// Recorded reports whether the table has any column of an origin.
func (r *OriginReader) Recorded() bool { return r.fields != nil }

// Read returns the origin of a row that is as long as the header.
func (r *OriginReader) Read(row []string) (Origin, error) {
	if slices.EqualFunc(r.fields, r.lastCells, func(field int, cell string) bool { return row[field] == cell }) {
		return r.last, nil
	}
	var cells []string
	values := map[string]uint32{FinishedColumn: 1}
	for i, field := range r.fields {
		cells = append(cells, strings.Clone(row[field]))
		cell := strings.TrimSpace(row[field])
		x, err := strconv.ParseFloat(cell, 64)
		switch {
		case cell == "" || cell == "NA" || math.IsNaN(x):
		case err != nil || x != math.Trunc(x) || x < 0 || x > math.MaxUint32:
			return Origin{}, fmt.Errorf("column %q holds %.40q, which mcl cannot have written", r.names[i], cell)
		default:
			values[r.names[i]] = uint32(x)
		}
	}
	origin := Origin{
		Identity:  Identity{Model: values[modelColumn], Data: values[dataColumn], Output: values[outputColumn]},
		Groups:    int(values[groupsColumn]),
		GroupData: values[groupDataColumn],
		Tempered:  values[temperedColumn] != 0,
		Fragment:  values[FinishedColumn] == 0,
		File:      r.file,
	}
	if k, n := int(values[shardColumn]), int(values[shardsColumn]); 1 <= k && k <= n {
		origin.Shard = Part{k, n}
	}
	r.lastCells, r.last = cells, origin
	return origin, nil
}
