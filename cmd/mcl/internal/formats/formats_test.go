package formats

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mcl-lang/mcl/internal/data"
)

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(content) // a buffer cannot fail
	_ = w.Close()
	return packed.Bytes()
}

func asFile(content []byte) fs.File {
	file, _ := fstest.MapFS{"f": {Data: content}}.Open("f") // it is there
	return file
}

// pipe hides that a file can be read in any order.
type pipe struct{ fs.File }

func sourceOf(file fs.File, sheet string) data.Source {
	return data.File("f", func() (io.ReadCloser, error) {
		content, err := Open(file)
		if err == nil && sheet != "" {
			err = content.Workbook.Select(sheet)
		}
		switch {
		case content.Parquet != nil:
			return struct {
				io.ReadCloser
				data.Columns
			}{file, content.Parquet}, err
		case content.Workbook != nil:
			return struct {
				io.ReadCloser
				data.Workbook
			}{file, content.Workbook}, err
		}
		return io.NopCloser(content.Text), err
	})
}

// show reads "x|@g" as the numbers x and the labels g, and prints them or the first error.
func show(source data.Source, spec string) string {
	var wants []data.Want
	for name := range strings.SplitSeq(spec, "|") {
		name, labels := strings.CutPrefix(name, "@")
		wants = append(wants, data.Want{Name: name, Labels: labels})
	}
	return showWants(source, wants...)
}

func showWants(source data.Source, wants ...data.Want) string {
	set, err := source.Read(context.Background(), wants)
	if err != nil {
		return "error: " + err.Error()
	}
	var parts []string
	for _, w := range wants {
		switch a, err := set.Get(w); {
		case err != nil:
			return "error: " + err.Error()
		case a == nil:
			parts = append(parts, fmt.Sprintf("not among %q", set.Names()))
		case w.Labels:
			labels := make([]string, len(a.Numbers))
			for i, code := range a.Numbers {
				if code >= 0 {
					labels[i] = a.Labels[int(code)]
				}
			}
			parts = append(parts, fmt.Sprintf("%q", labels))
		default:
			parts = append(parts, fmt.Sprint(a.Numbers))
		}
	}
	return strings.Join(parts, " ")
}

func read(content []byte, spec string) string { return show(sourceOf(asFile(content), ""), spec) }

// expect compares all of a result, or looks for the part of an error that follows "error: " in want.
func expect(t *testing.T, what, got, want string) {
	t.Helper()
	part, isError := strings.CutPrefix(want, "error: ")
	if got != want && (!isError || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)) {
		t.Errorf("%s: got %s, want %s", what, got, want)
	}
}

func TestEveryFormatComesThroughAPipeAndInsideGzip(t *testing.T) {
	for name, content := range map[string][]byte{
		"table":    []byte("x\n1\n2\n3\n"),
		"PAR1":     []byte("PAR1,x\n0,1\n0,2\n0,3\n"),
		"json":     []byte(`{"x": [1, 2, 3]}`),
		"parquet":  fixture(t, "stored_index.parquet"),
		"workbook": workbookOf(sheetOf("x", "1", "2", "3")),
	} {
		half := len(content) / 2
		for way, file := range map[string]fs.File{
			"file": asFile(content), "pipe": pipe{asFile(content)}, "gzip": asFile(gzipped(content)),
			"joined gzip": asFile(append(gzipped(content[:half]), gzipped(content[half:])...)),
		} {
			expect(t, name+" as "+way, show(sourceOf(file, ""), "x"), "[1 2 3]")
		}
	}
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for want, content := range map[string][]byte{
		"old .xls":         []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
		"OpenDocument":     zipOf(map[string]string{"mimetype": "", "content.xml": ""}),
		".xlsb":            zipOf(map[string]string{"xl/workbook.bin": ""}),
		"zip archive":      zipOf(map[string]string{"table.csv": "x\n1\n"}),
		"not with gzip":    []byte("\x28\xb5\x2f\xfd"),
		"compressed twice": gzipped(gzipped([]byte("x\n1\n"))),
		"Feather":          []byte("ARROW1\x00\x00"),
	} {
		expect(t, want, read(content, "x"), "error: "+want)
	}
}

func TestACutFileIsAnError(t *testing.T) {
	for name, content := range map[string][]byte{
		"table":    gzipped([]byte("x\n1\n2\n3\n")),
		"json":     gzipped([]byte(`{"x": [1, 2, 3]}`)),
		"parquet":  fixture(t, "stored_index.parquet"),
		"workbook": workbookOf(sheetOf("x", "1", "2", "3")),
	} {
		for length := 5; length < len(content); length++ {
			expect(t, fmt.Sprint(name, " cut to ", length), read(content[:length], "x"), "error: cut short")
		}
	}
}

// A workbook and gzip have checksums. A Parquet file need not, so damage there may go unseen, but must not panic.
func TestADamagedByteIsNeverMisreadOrFatal(t *testing.T) {
	for name, content := range map[string][]byte{
		"gzip":     gzipped([]byte("x\n1\n2\n3\n")),
		"parquet":  fixture(t, "stored_index.parquet"),
		"workbook": workbookOf(sheetOf("x", "1", "2", "3")),
	} {
		for i := 4; i < len(content); i++ {
			damaged := bytes.Clone(content)
			damaged[i] ^= 0x11
			if got := read(damaged, "x"); name != "parquet" && got != "[1 2 3]" && !strings.HasPrefix(got, "error: ") {
				t.Errorf("%s with byte %d changed: got %s", name, i, got)
			}
		}
	}
}

func TestGzipStopsAtItsLimit(t *testing.T) {
	content, err := Open(asFile(gzipped(nil)))
	if rest, _ := io.ReadAll(content.Text); err != nil || len(rest) > 0 {
		t.Errorf("an empty file gave %q (%v)", rest, err)
	}
	limited, err := newGunzip(bytes.NewReader(gzipped(make([]byte, 1000))), 999)
	if err == nil {
		_, err = io.ReadAll(limited)
	}
	if err == nil || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func TestTheFilesDecideWhereASheetsNameStarts(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"book", "run#2", "book#copy"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string][2]string{
		"book#a": {"book", "a"}, "book#a#1": {"book", "a#1"}, "run#2#a": {"run#2", "a"},
		"book#copy": {"book#copy", ""}, "absent#a": {"absent#a", ""},
	} {
		if path, sheet := SplitSheet(name); [2]string{path, sheet} != want {
			t.Errorf("%s: got %q and %q", name, path, sheet)
		}
	}
}

func TestDatesCountDaysFrom1970(t *testing.T) {
	for _, c := range []struct{ file, column, shows string }{
		{"from1900.xlsx", "day", "[19753 19753.520833333332 -24047]"},
		{"from1904.xlsx", "day", "[19753 19753.520833333332 -24047]"},
		{"types.parquet", "day", "[19753 -3653 NaN]"},
		{"types.parquet", "zoned", "[19753 19753 19753]"},
		{"types.parquet", "byte", "error: date"},
	} {
		got := showWants(sourceOf(asFile(fixture(t, c.file)), ""), data.Want{Name: c.column, Dates: "dmy"})
		expect(t, c.file+" "+c.column, got, c.shows)
	}
}
