package stdlib

import (
	"fmt"
	"strings"
)

// Doc returns the entry's signature, help and example, as plain text.
func (e *Entry) Doc() string {
	return fmt.Sprintf("%s\n\n%s\n\nExample: %s\n", e.Signature(), wrapped(e.Help), e.Example)
}

// wrapped breaks text into lines that fit a terminal.
func wrapped(text string) string {
	const width = 78
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len([]rune(lines[last]+word)) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
