package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Values has the settings that were given, by name, each as [Type.Parse] spells it.
// One that is given with the value "" takes its default, whatever the infer block says.
type Values map[string]string

// Has reports whether a setting was given.
func (v Values) Has(name string) bool {
	_, given := v[name]
	return given
}

// Names lists the settings that were given, in the order of the table.
func (v Values) Names() (names []string) {
	for _, s := range table {
		if v.Has(s.Name) {
			names = append(names, s.Name)
		}
	}
	return names
}

// Read returns the settings in a struct of options: those that are not zero, and those that override names.
// It leaves it to [Block.Resolve] to check them.
func Read[Options any](options Options, override ...string) Values {
	values := Values{}
	for _, name := range override {
		values[name] = ""
	}
	for _, s := range table {
		field := reflect.ValueOf(options).FieldByName(s.Field)
		switch {
		case !field.IsValid():
		case !field.IsZero(), values.Has(s.Name) && s.Type.IsSwitch():
			values[s.Name] = s.read(field)
		}
	}
	return values
}

func (s Setting) read(field reflect.Value) string {
	switch s.Type.kind {
	case truthKind:
		return strconv.FormatBool(field.Bool() != s.Negated)
	case wholeKind:
		return fmt.Sprint(min(field.Int(), maxCount)) // a program may write math.MaxInt for no limit
	case fileKind:
		return "given" // the field has the contents, and no name
	}
	return fmt.Sprint(field.Interface())
}

// Store puts values that have been checked into the fields that a struct of options has for them.
// Opening a file is left to the caller.
func Store[Options any](options *Options, values Values) {
	for _, s := range table {
		field := reflect.ValueOf(options).Elem().FieldByName(s.Field)
		if field.IsValid() && values[s.Name] != "" {
			s.store(field, values[s.Name])
		}
	}
}

func (s Setting) store(field reflect.Value, value string) {
	switch s.Type.kind {
	case wholeKind:
		n, _ := strconv.ParseInt(value, 10, 64)
		field.SetInt(n)
	case realKind:
		x, _ := strconv.ParseFloat(value, 64)
		field.SetFloat(x)
	case seedKind:
		n, _ := strconv.ParseUint(value, 10, 64)
		field.SetUint(n)
	case durationKind:
		d, _ := time.ParseDuration(value)
		field.SetInt(int64(d))
	case truthKind:
		field.SetBool((value == "true") != s.Negated)
	case methodKind:
		field.SetString(value)
	case fileKind:
	}
}

// NeedChains reports whether the values ask for something that only Markov chains do.
func (v Values) NeedChains() bool {
	return slices.ContainsFunc(table, func(s Setting) bool {
		return s.asks(v[s.Name]) && s.Serves(Sampling) && !slices.ContainsFunc(s.Samplers, IsIndependent)
	})
}

// Identity spells out the values that decide a run's course, for its checkpoint.
func (v Values) Identity() string {
	return v.spell(func(s Setting) bool { return s.Changes != Pace })
}

// Target spells out the values that change what a run estimates. Saved results hold a fingerprint of this text.
func (v Values) Target() string {
	return v.spell(func(s Setting) bool { return s.Changes == Target })
}

func (v Values) spell(wanted func(Setting) bool) string {
	var words []string
	for _, s := range table {
		value := v[s.Name]
		switch {
		case !wanted(s) || !s.asks(value):
		case value == "true":
			words = append(words, s.Name)
		default:
			words = append(words, s.Name, value)
		}
	}
	return strings.Join(words, " ")
}
