package element

import (
	"regexp"
	"strings"
)

// Name spells the name of an element from its variable and its index on each axis: mu, L[2,1], a[Aitkin].
//
// A comma separates two axes unless a space follows it, so a[Smith, John] has one. A label that would be read
// otherwise stands in double quotes, with its own doubled: a["1,5"].
func Name(variable string, index []string) string {
	if len(index) == 0 {
		return variable
	}
	spelt := make([]string, len(index))
	for axis, label := range index {
		spelt[axis] = label
		if needsQuotes(label, axis) {
			spelt[axis] = `"` + strings.ReplaceAll(label, `"`, `""`) + `"`
		}
	}
	return variable + "[" + strings.Join(spelt, ",") + "]"
}

func needsQuotes(label string, axis int) bool {
	return separator(label) >= 0 || strings.HasPrefix(label, `"`) || axis > 0 && strings.HasPrefix(label, " ")
}

// Unquoted is [Name] without quotes, as people type a name and as older files have it. It may be ambiguous.
func Unquoted(variable string, index []string) string {
	if len(index) == 0 {
		return variable
	}
	return variable + "[" + strings.Join(index, ",") + "]"
}

// Split undoes [Name]. Any text that is not of that form is a scalar.
func Split(name string) (variable string, index []string) {
	open := openingBracket(name)
	if open <= 0 || !strings.HasSuffix(name, "]") {
		return name, nil
	}
	variable, rest := name[:open], name[open+1:len(name)-1]
	for more := true; more; {
		var label string
		label, rest, more = cutLabel(rest)
		index = append(index, label)
	}
	return variable, index
}

// openingBracket finds where the index starts. The replicates of an expression, such as
// log(y[2:N])[1], have brackets within parentheses before that.
func openingBracket(name string) int {
	depth := 0
	for i := range len(name) {
		switch name[i] {
		case '(':
			depth++
		case ')':
			depth--
		case '[':
			if depth <= 0 {
				return i
			}
		}
	}
	return -1
}

var quotedLabel = regexp.MustCompile(`^"((?:[^"]|"")*)"(,|$)`)

// cutLabel takes the first label from a list of them.
func cutLabel(list string) (label, rest string, more bool) {
	if strings.HasPrefix(list, `"`) {
		if match := quotedLabel.FindStringSubmatch(list); match != nil {
			return strings.ReplaceAll(match[1], `""`, `"`), list[len(match[0]):], match[2] != ""
		}
	}
	if end := separator(list); end >= 0 {
		return list[:end], list[end+1:], true
	}
	return list, "", false
}

// separator finds the first comma that no space follows.
func separator(text string) int {
	for i := range len(text) {
		if text[i] == ',' && !strings.HasPrefix(text[i+1:], " ") {
			return i
		}
	}
	return -1
}
