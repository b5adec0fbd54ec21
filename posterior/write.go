package posterior

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/mcl-lang/mcl/internal/fault"
)

// The columns that say where a row belongs, named as R's posterior package names them.
const (
	chainColumn     = ".chain"
	iterationColumn = ".iteration"
	drawColumn      = ".draw"
)

// WriteCSV writes one table: .chain, .iteration and .draw, then the columns of d and of any angles and origins,
// chain after chain. Numbers read back exactly. Up to the given number of threads format the rows,
// each in a buffer of about a megabyte at most, and the bytes do not depend on that number.
func (d *Draws) WriteCSV(w io.Writer, threads int) error {
	if err := d.checkShape(); err != nil {
		return err
	}
	angleNames, originNames := angleColumns(d), OriginColumns(d.Origins)
	header := slices.Concat([]string{chainColumn, iterationColumn, drawColumn}, d.Names, angleNames, originNames)
	endings := d.rowEndings(angleNames, originNames)
	err := csv.NewWriter(w).WriteAll([][]string{header})
	if err != nil {
		return err
	}
	// Large chunks make for few writes, but a small table should not pay to touch a large buffer.
	rows := len(d.Chains) * d.Len()
	chunkRows := max(min(max(rows*len(header)/64, 1<<12), 1<<15)/len(header), 1)
	workers := max(min(threads, rows/chunkRows), 1)

	// Workers take the chunks in rotation and pass one token round. Its holder owns w and err.
	turns := make([]chan struct{}, workers)
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}
	fault.Parallel(workers, func(worker int) {
		text := make([]byte, 0, min(chunkRows, rows)*len(header)*(numberRoom+1))
		for first, failed := worker*chunkRows, false; first < rows && !failed; first += workers * chunkRows {
			text = d.appendRows(text[:0], first, min(first+chunkRows, rows), endings)
			<-turns[worker]
			if err == nil {
				_, err = w.Write(text)
			}
			failed = err != nil
			turns[(worker+1)%workers] <- struct{}{}
		}
	})
	return err
}

// appendRows formats the rows from first up to end, counted over all chains.
func (d *Draws) appendRows(text []byte, first, end int, endings [][]byte) []byte {
	length := d.Len()
	for row := first; row < end; row++ {
		chain, draw := row/length, row%length
		text = strconv.AppendInt(text, int64(chain+1), 10)
		text = strconv.AppendInt(append(text, ','), int64(draw+1), 10)
		text = strconv.AppendInt(append(text, ','), int64(row+1), 10)
		for _, x := range d.Row(chain, draw) {
			text = appendNumber(append(text, ','), x)
		}
		text = append(text, endings[chain]...)
	}
	return text
}

// rowEndings returns for each chain the cells of the angles and of its origin in the named columns, and a line break.
func (d *Draws) rowEndings(angleNames, originNames []string) [][]byte {
	endings, angles := make([][]byte, len(d.Chains)), d.angleCells(angleNames)
	for chain := range endings {
		for _, x := range slices.Concat(angles, d.Origin(chain).Cells(originNames)) {
			endings[chain] = appendNumber(append(endings[chain], ','), x)
		}
		endings[chain] = append(endings[chain], '\n')
	}
	return endings
}
