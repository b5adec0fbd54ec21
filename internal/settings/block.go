package settings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/lang"
)

// A Line is one assignment of the infer block.
type Line struct {
	At   lang.Span
	Name string
	// Word is set for a bare name or quoted text, and Number otherwise.
	Word   string
	Number float64
}

// A Block is an infer block that has been checked. The zero value is an empty one.
type Block struct{ values Values }

// exactNumbers is where the language's numbers stop being exact, and so where its seeds end.
const exactNumbers = 1 << 53

// NewBlock checks each line against its type and, if the block names a method, against that.
func NewBlock(lines []Line) (Block, error) {
	b := Block{Values{}}
	for _, line := range lines {
		if err := b.add(line); err != nil {
			return Block{}, err
		}
	}
	for _, line := range lines {
		s, _ := Named(line.Name)
		if err := b.judge(s); err != nil {
			return Block{}, lang.Errorf(line.At, "%v", err)
		}
	}
	return b, nil
}

func (b Block) add(line Line) error {
	s, known := Named(line.Name)
	if !known {
		return unknown(line)
	}
	text := line.Word
	switch isNumber := line.Word == ""; {
	case s.Type.IsFile():
		return lang.Errorf(line.At, "the infer block cannot set %s", s.Name).WithHelp("use the flag --%s", s.Flag())
	case isNumber && line.Number == 0 && s.Type.kind != truthKind && s.Type.kind != methodKind:
		return nil // 0 stands for the default
	case isNumber && s.Type.kind == seedKind && line.Number >= exactNumbers:
		return lang.Errorf(line.At, "%s must be a whole number from 0 to %d", s.Name, int64(exactNumbers-1))
	case isNumber && math.Abs(line.Number) < exactNumbers:
		text = strconv.FormatFloat(line.Number, 'f', -1, 64)
	case isNumber:
		text = fmt.Sprint(line.Number)
	}
	value, err := s.Type.Parse(text, Sampling, Fitting)
	if err != nil {
		return lang.Errorf(line.At, "%s %v", s.Name, err)
	}
	b.values[s.Name] = value
	return nil
}

func unknown(line Line) error {
	var names []string
	for _, s := range table {
		if !s.Type.IsFile() {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	err := lang.Errorf(line.At, "there is no setting called %s", line.Name)
	if near := lang.Nearest(line.Name, names); near != "" {
		return err.WithHelp("did you mean %s?", near)
	}
	return err.WithHelp("there are %s", strings.Join(names, ", "))
}

// judge refuses a setting that the block's own method would ignore.
// A sampler says nothing about the settings of a fit, nor an optimiser about those of sampling.
func (b Block) judge(s Setting) error {
	method := b.Method()
	if !s.asks(b.values[s.Name]) || s.usedByAny(method) {
		return nil
	}
	for _, task := range []Task{Sampling, Fitting} {
		if task.has(method) && s.Serves(task) {
			return s.unused(task, method)
		}
	}
	return nil
}

// Method returns the method that the block names, or "".
func (b Block) Method() string { return b.values["method"] }
