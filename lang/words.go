package lang

import (
	"strconv"
	"strings"
)

// Words returns the tokens that a node is written in, so that two spellings of it can be compared:
// comments, layout, trailing commas and the form of a number leave no trace.
func Words(n Node) (words []string) {
	span := n.Where()
	for offset := span.Start; offset < span.End; {
		t, err := span.Source.scan(offset)
		if err != nil || t.EOF() || t.Pos.Offset >= span.End {
			break
		}
		offset = t.Pos.Offset + len(t.Value)
		if nesting(t) < 0 && len(words) > 0 && words[len(words)-1] == "," {
			words = words[:len(words)-1]
		}
		switch t.Type {
		case tokEnd:
		case tokNumber:
			x, _ := strconv.ParseFloat(strings.ReplaceAll(t.Value, "_", ""), 64) // the parser has accepted it
			words = append(words, strconv.FormatFloat(x, 'g', -1, 64))
		default:
			words = append(words, t.Value)
		}
	}
	return words
}
