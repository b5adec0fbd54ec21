package settings

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// An Edit is a change to an infer block.
type Edit struct {
	// Lines replace those of the same settings, and Drop names the settings whose lines go.
	Lines, Drop []string
	// Unrecorded has the settings whose values no block can hold.
	Unrecorded []Setting
}

// NewEdit returns the change after which a block alone gives what it gave under the given values.
// The block's own method is "" if it names none.
func NewEdit(task Task, own string, given Values) *Edit {
	edit := &Edit{}
	method := given["method"]
	for _, s := range table {
		line, ok := s.line(given[s.Name])
		unsuited := method != "" && s.Serves(task) && (!s.usedBy(task, method) || s.isLeftBehind(own, method))
		switch {
		case given[s.Name] == "" && (unsuited || given.exclude(s)):
			edit.Drop = append(edit.Drop, s.Name)
		case given[s.Name] == "":
		case ok:
			edit.Lines = append(edit.Lines, line)
		default:
			edit.Unrecorded = append(edit.Unrecorded, s)
		}
	}
	slices.Sort(edit.Lines)
	return edit
}

// line returns the line of an infer block that sets a value. There is none for a file, or for
// a seed that the block would take for the default or could not hold exactly.
func (s Setting) line(value string) (line string, ok bool) {
	switch s.Type.kind {
	case fileKind:
		return "", false
	case seedKind:
		n, _ := strconv.ParseUint(value, 10, 64)
		if n == 0 || n >= exactNumbers {
			return "", false
		}
	case durationKind:
		d, _ := time.ParseDuration(value)
		value = fmt.Sprint(d.Seconds())
	case methodKind:
		value = strconv.Quote(value)
	}
	return s.Name + " = " + value, true
}
