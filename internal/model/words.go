package model

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// The functions here put values into the words of messages.

// Quoted returns the source text of a node, shortened to fit in a sentence.
func Quoted(n lang.Node) string {
	text := []rune(strings.Join(strings.Fields(n.Where().Text()), " "))
	if len(text) > 40 {
		return string(text[:37]) + "..."
	}
	return string(text)
}

// FormatNumber writes a number as a model would.
func FormatNumber(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strings.NewReplacer("+Inf", "inf", "-Inf", "-inf").Replace(strconv.FormatFloat(x, 'g', -1, 64))
}

// WithPlace adds a place in the data, if there is one, to the name of an element.
func WithPlace(name, place string) string {
	if place == "" {
		return name
	}
	return name + " (" + place + ")"
}

// Suggest adds the nearest of the candidates to an error, or else a few of them.
func Suggest(err *lang.Error, name string, candidates []string) *lang.Error {
	if near := lang.Nearest(name, candidates); near != "" {
		return err.WithHelp("did you mean %q?", near)
	}
	const most = 12
	var listed []string
	for _, candidate := range candidates {
		if text := strconv.Quote(candidate); !slices.Contains(listed, text) {
			if len(listed) == most {
				listed = append(listed, "and more")
				break
			}
			listed = append(listed, text)
		}
	}
	if listed == nil {
		return err
	}
	return err.WithHelp("there are %s", strings.Join(listed, ", "))
}

// Locate gives an error of the library a place in the source. It returns any other as it is.
func Locate(err error, at lang.Node) error {
	if domain, ok := errors.AsType[*stdlib.DomainError](err); ok {
		return lang.Errorf(at, "%v", domain)
	}
	if misuse, ok := errors.AsType[*stdlib.Error](err); ok {
		return &lang.Error{Span: at.Where(), Message: misuse.Message, Help: misuse.Help}
	}
	return err
}
