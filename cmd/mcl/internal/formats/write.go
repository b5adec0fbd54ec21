package formats

import (
	"bufio"
	"cmp"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/mcl-lang/mcl/internal/fault"
)

// Write writes what content does, in the format that the ending of name asks for. For Parquet, content must write
// a CSV table, in which every column that is not among the kinds holds numbers.
func Write(w io.Writer, name string, kinds ColumnKinds, content func(io.Writer) error) error {
	if IsParquet(name) {
		content = asParquet(kinds, content)
	}
	if _, compressed := endings(name); !compressed {
		return content(w)
	}
	// Digits have few repeats for a slower level to find.
	buffered := bufio.NewWriterSize(w, 1<<16)
	packer, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // the level is valid
	if err := content(packer); err != nil {
		return err
	}
	return cmp.Or(packer.Close(), buffered.Flush())
}

// asParquet converts a table as its text comes. Every table thus has the columns of its CSV form, and the numbers
// too, which mcl writes so that they read back exactly.
func asParquet(kinds ColumnKinds, content func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		text, sink := io.Pipe()
		var errs [2]error
		fault.Parallel(len(errs), func(side int) {
			if side == 0 {
				defer func() { sink.CloseWithError(errs[0]) }()
				errs[0] = content(sink)
			} else {
				defer func() { text.CloseWithError(errs[1]) }()
				errs[1] = writeParquet(w, text, kinds)
			}
		})
		return cmp.Or(errs[0], errs[1])
	}
}
