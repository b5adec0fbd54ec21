package settings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Type is the range of a setting's values.
type Type struct {
	kind kind
	// want describes the range, and admits is its test for the kinds that are numbers.
	want   string
	admits func(float64) bool
}

type kind int

const (
	wholeKind kind = iota
	realKind
	seedKind
	durationKind
	truthKind
	methodKind
	fileKind
)

const maxCount = math.MaxInt32

var (
	count      = countTo(maxCount)
	amount     = Type{realKind, "a number above 0", func(x float64) bool { return x > 0 && x <= math.MaxFloat64 }}
	fraction   = Type{realKind, "a number between 0 and 1", func(x float64) bool { return x > 0 && x < 1 }}
	seed       = Type{kind: seedKind, want: "a whole number from 0 to 2^64 - 1"}
	duration   = Type{kind: durationKind, want: "a time such as 30 (seconds) or 5m"}
	truth      = Type{kind: truthKind, want: "true or false"}
	methodName = Type{kind: methodKind}
	file       = Type{kind: fileKind}
)

func countTo(most float64) Type {
	admits := func(x float64) bool { return x >= 1 && x <= most && x == math.Trunc(x) }
	return Type{wholeKind, fmt.Sprintf("a whole number from 1 to %.0f", most), admits}
}

// IsSwitch reports whether the values are true and false, so that a flag needs none.
func (t Type) IsSwitch() bool { return t.kind == truthKind }

// IsFile reports whether the value is the name of a file, which only a flag can give.
func (t Type) IsFile() bool { return t.kind == fileKind }

// Choices lists the values under the given tasks, if they are names.
func (t Type) Choices(tasks ...Task) []string {
	if t.kind == methodKind {
		return Methods(tasks...)
	}
	return nil
}

// Range describes the values under the given tasks.
func (t Type) Range(tasks ...Task) string {
	if choices := t.Choices(tasks...); choices != nil {
		return "one of " + strings.Join(choices, ", ")
	}
	return t.want
}

// Parse returns the one spelling that [Values] has for a text. A method must be of one of the tasks.
func (t Type) Parse(text string, tasks ...Task) (string, error) {
	value, ok := t.parse(text, tasks)
	if !ok {
		return "", fmt.Errorf("must be %s, not %q", t.Range(tasks...), text)
	}
	return value, nil
}

func (t Type) parse(text string, tasks []Task) (value string, ok bool) {
	switch t.kind {
	case wholeKind:
		x, err := strconv.ParseFloat(text, 64)
		return strconv.FormatFloat(x, 'f', 0, 64), err == nil && t.admits(x)
	case realKind:
		x, err := strconv.ParseFloat(text, 64)
		return fmt.Sprint(x), err == nil && t.admits(x)
	case seedKind:
		n, err := strconv.ParseUint(text, 0, 64)
		return strconv.FormatUint(n, 10), err == nil
	case durationKind:
		d, err := time.ParseDuration(text)
		if err != nil {
			d, err = time.ParseDuration(text + "s")
		}
		return d.String(), err == nil && d > 0
	case truthKind:
		word := strings.ToLower(text)
		on := slices.Contains([]string{"true", "yes", "1"}, word)
		return strconv.FormatBool(on), on || slices.Contains([]string{"false", "no", "0"}, word)
	case methodKind:
		return text, slices.Contains(Methods(tasks...), text)
	}
	return text, true
}
