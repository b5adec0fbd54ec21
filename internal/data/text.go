package data

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/unicode/norm"

	"github.com/mcl-lang/mcl/internal/table"
)

// decode turns a name or label into text. So that equal-looking texts are equal, accents are
// composed and every kind of space becomes the plain one.
func decode(raw string) string {
	// The library takes its input for the start of a web page: it would obey markup, and it ignores the last character.
	encoding, _, _ := charset.DetermineEncoding([]byte("<plaintext>"+raw+" "), "")
	text, _ := encoding.NewDecoder().String(raw) // every byte decodes
	return strings.Map(plainSpace, norm.NFC.String(text))
}

func plainSpace(r rune) rune {
	if r > ' ' && unicode.Is(unicode.Zs, r) {
		return ' '
	}
	return r
}

// trimmed is decode without the spaces and NULs that pad a text.
func trimmed(raw string) string {
	return strings.TrimFunc(decode(raw), func(r rune) bool { return r <= ' ' })
}

// cellText also drops the apostrophe that keeps a spreadsheet from running a table's cell.
func cellText(raw string) string { return table.Unguard(trimmed(raw)) }

// excerpt quotes a value for a message, cut short if it is long.
func excerpt(raw string) string {
	text := decode(raw)
	if utf8.RuneCountInString(text) > 40 {
		return fmt.Sprintf("%.40q…", text)
	}
	return fmt.Sprintf("%q", text)
}

// fold gives the form in which names match if not exactly.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(name))) }

// A nameIndex finds columns or struct fields by name.
type nameIndex struct {
	names  []string
	byFold map[string][]int
}

func newNameIndex(names []string) nameIndex {
	x := nameIndex{names, make(map[string][]int, len(names))}
	for i, name := range names {
		key := fold(name)
		x.byFold[key] = append(x.byFold[key], i)
	}
	return x
}

// find returns the positions of a name or, failing that, of those that differ from it only in case, width and outer
// spaces.
func (x nameIndex) find(name string) (positions []int, exact bool) {
	similar := x.byFold[fold(name)]
	if same := slices.DeleteFunc(slices.Clone(similar), func(i int) bool { return x.names[i] != name }); len(same) > 0 {
		return same, true
	}
	return similar, false
}
