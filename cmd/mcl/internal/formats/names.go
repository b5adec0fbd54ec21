package formats

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// endings returns in lower case the ending of a name before any .gz, and whether there is a .gz.
func endings(name string) (ending string, compressed bool) {
	name, compressed = strings.CutSuffix(strings.ToLower(name), ".gz")
	return filepath.Ext(name), compressed
}

// IsParquet reports whether a name asks for a Parquet file.
func IsParquet(name string) bool {
	ending, _ := endings(name)
	return ending == ".parquet"
}

// IsTable reports whether a name asks for a table, as CSV or as Parquet.
func IsTable(name string) bool {
	ending, _ := endings(name)
	return ending == ".csv" || ending == ".parquet"
}

// CheckWritable refuses a name that promises a format which mcl does not write.
func CheckWritable(name string) error {
	switch ending, _ := endings(name); {
	case slices.Contains([]string{".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}, ending):
		return errors.New("mcl writes no workbooks; a spreadsheet opens a .csv file")
	case slices.Contains([]string{".zip", ".zst", ".bz2", ".xz", ".feather", ".arrow"}, ending):
		return errors.New("mcl does not write " + ending + " files; end the name in .csv, .csv.gz or .parquet")
	}
	return nil
}

// SplitSheet takes book.xlsx#Sheet apart. A path and a sheet's name may both hold a #, so it is the files that
// decide. A name that is itself a file, or that starts with none, is all path.
func SplitSheet(name string) (path, sheet string) {
	if _, err := os.Stat(name); err == nil {
		return name, ""
	}
	for i := len(name) - 2; i > 0; i-- {
		if name[i] != '#' {
			continue
		}
		if info, err := os.Stat(name[:i]); err == nil && !info.IsDir() {
			return name[:i], name[i+1:]
		}
	}
	return name, ""
}

// Path returns the file that an input's name stands for.
func Path(name string) string {
	path, _ := SplitSheet(name)
	return path
}
