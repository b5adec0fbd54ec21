package formats

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mcl-lang/mcl/internal/data"
)

// A storedCell is the element c of a worksheet: ECMA-376, part 1, 18.3.1.4.
type storedCell struct {
	kind    string
	style   int
	value   string
	formula bool
	inline  richText
}

// richText is a text in one piece, or in runs with their own fonts.
type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) text() []byte { return unescape(t.Plain + strings.Join(t.Runs, "")) }

// escapes stand for characters that XML cannot hold, such as _x000D_ for a carriage return.
var escapes = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

func unescape(text string) []byte {
	return escapes.ReplaceAllFunc([]byte(text), func(escape []byte) []byte {
		code, _ := strconv.ParseUint(string(escape[2:6]), 16, 16) // the pattern allows nothing else
		return []byte(string(rune(code)))
	})
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func intAttribute(element xml.StartElement, name string, otherwise int) (int, error) {
	if text := attribute(element, name); text != "" {
		return strconv.Atoi(text)
	}
	return otherwise, nil
}

// decodeCell reads up to the end of the cell that element starts.
func decodeCell(decoder *xml.Decoder, element xml.StartElement) (c storedCell, err error) {
	c.kind = cmp.Or(attribute(element, "t"), "n")
	c.style, err = intAttribute(element, "s", 0)
	for err == nil {
		var token xml.Token
		token, err = decoder.Token()
		switch child := token.(type) {
		case xml.EndElement:
			return c, nil
		case xml.StartElement:
			switch child.Name.Local {
			case "v":
				err = decoder.DecodeElement(&c.value, &child)
			case "is":
				err = decoder.DecodeElement(&c.inline, &child)
			default:
				c.formula = c.formula || child.Name.Local == "f"
				err = decoder.Skip()
			}
		}
	}
	return c, err
}

// value returns what a cell holds. Its format matters only in telling dates and times from numbers.
func (w *Workbook) value(c storedCell) (data.Cell, error) {
	switch {
	case c.kind == "inlineStr" && c.value == "":
		return textOrEmpty(c.inline.text()), nil
	case c.kind == "str" || c.kind == "inlineStr":
		return textOrEmpty(unescape(c.value)), nil
	case c.formula && (c.value == "" || c.value == "0" && c.kind == "n" && w.uncomputed):
		return faulty("the formula has no saved value; recalculate the workbook in a spreadsheet and save it"), nil
	case c.value == "":
		return data.Cell{}, nil
	}
	text := strings.TrimSpace(c.value)
	switch c.kind {
	case "s":
		i, err := strconv.Atoi(text)
		if err != nil || i < 0 || i >= len(w.texts) {
			return data.Cell{}, fmt.Errorf("there is no shared string %.20q", text)
		}
		return textOrEmpty(w.texts[i]), nil
	case "b":
		truth, err := strconv.ParseBool(text)
		return textOrEmpty([]byte(strings.ToUpper(strconv.FormatBool(truth)))), err
	case "e":
		if text == "#N/A" { // a spreadsheet's own way to say that a value is missing
			return textOrEmpty([]byte(text)), nil
		}
		return faulty("the cell holds the error %.20q; mend its formula, or write NA for a missing value", text), nil
	case "d":
		cell := textOrEmpty([]byte(text))
		if moment, err := time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(text, "Z")); err == nil {
			setMoment(&cell, moment, "")
		}
		return cell, nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if c.style >= 0 && c.style < len(w.styles) && w.styles[c.style] != notTime {
		return w.styles[c.style].cell(number, w.from1904), err
	}
	return data.Cell{Kind: data.Float64, Number: number}, err
}

func textOrEmpty(text []byte) data.Cell {
	if len(text) == 0 {
		return data.Cell{}
	}
	return data.Cell{Kind: data.Text, Text: text}
}

func faulty(format string, args ...any) data.Cell {
	return data.Cell{Kind: data.Faulty, Text: fmt.Appendf(nil, format, args...)}
}
