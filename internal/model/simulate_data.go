package model

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/lang"
)

// bind runs the data block, with outcomes that are not given as missing, and then the prior. It returns the parameters' part of set.
func (s *simulator) bind(sources []data.Source, set map[string]string) (fixed map[string]Array, err error) {
	body := bodyOf(s.file.Data)
	if fixed, set, err = s.takeParameters(set); err != nil {
		return nil, err
	}
	s.block = &dataBlock{}
	if s.block.set, err = evalSettings(s.ctx, set, body); err != nil {
		return nil, err
	}
	if s.block.tables, err = readTables(s.ctx, sources, s.file); err != nil {
		return nil, err
	}
	absent, err := s.leaveOutcomesOpen(body)
	if err != nil {
		return nil, err
	}
	body = slices.DeleteFunc(slices.Clone(body), func(statement lang.Stmt) bool {
		keep, ok := statement.(*lang.Keep)
		if ok = ok && reads(keep, s.computedFrom(absent)) != nil; ok {
			s.Notes = append(s.Notes, fmt.Sprintf("keep %s is not applied, since it reads an outcome", quoted(keep.Cond)))
		}
		return ok
	})
	s.problem = &Problem{file: s.file, data: &scope{parent: predefined(), sealed: true}}
	t := s.problem.retracer(s.ctx)
	if err := s.block.run(t, body); err != nil {
		return nil, err
	}
	s.Notes = append(s.Notes, slices.DeleteFunc(s.block.notes, func(note string) bool {
		return slices.ContainsFunc(s.outcomes, func(name string) bool { return strings.HasPrefix(note, name+" has no value") })
	})...)
	return fixed, s.problem.tracePrior(t, s.file.Prior)
}

// takeParameters evaluates the settings whose names the data block lacks, and returns the others as they are.
func (s *simulator) takeParameters(set map[string]string) (fixed map[string]Array, rest map[string]string, err error) {
	var sizes []string
	for _, d := range s.declarations {
		sizes = append(sizes, sizeNames(d.Type)...)
	}
	fixed, rest = map[string]Array{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if s.isData(name) || slices.Contains(sizes, name) {
			rest[name] = set[name]
			continue
		}
		x, err := Eval(s.ctx, "--set "+name, set[name], nil)
		if err != nil {
			return nil, nil, err
		}
		if x == nil {
			return nil, nil, fmt.Errorf("cannot set %s: %q has no value", name, set[name])
		}
		fixed[name] = *x
	}
	return fixed, rest, nil
}

// leaveOutcomesOpen sets the outcomes that are not given to missing values, and returns their names.
func (s *simulator) leaveOutcomesOpen(body []lang.Stmt) (absent []string, err error) {
	open, lengths := s.surveyData(body)
	for _, d := range open {
		absent, s.block.set[d.Name.Name] = append(absent, d.Name.Name), ad.Scalar(math.NaN())
		for _, e := range d.Type.Sizes {
			name, bare := e.(*lang.Name)
			if !bare || s.isFixed(name.Name, body) {
				continue
			}
			if n, known := lengths[name.Name]; known {
				s.block.set[name.Name] = ad.Scalar(float64(n))
			} else if size := s.declarations[name.Name]; size == nil || size.Default == nil {
				return nil, lang.Errorf(e, "nothing says how many values of %s to simulate", d.Name.Name).WithHelp("give the size, as in --set %s=100", name.Name)
			}
		}
	}
	return absent, nil
}

// isFixed reports whether a size is set, stated by the data, computed, or a count of labels.
func (s *simulator) isFixed(size string, body []lang.Stmt) bool {
	_, _, stated := s.block.tables.statedSize(size)
	return stated || s.block.set[size].Valid() || s.assignments[size] != nil || slices.ContainsFunc(body, func(d lang.Stmt) bool { return countOf(d) == size })
}

// surveyData returns the outcomes that are absent or have had a size set, and the lengths that the other data gives its sizes.
func (s *simulator) surveyData(body []lang.Stmt) (open []*lang.Declare, lengths map[string]int) {
	isSet := func(name string) bool { return s.block.set[name].Valid() }
	lengths = map[string]int{}
	for _, statement := range body {
		d, ok := statement.(*lang.Declare)
		if !ok {
			continue
		}
		var shape []int
		switch columns, unread := s.block.columns(d); {
		case isSet(d.Name.Name):
			shape = s.block.set[d.Name.Name].Shape()
		case slices.Contains(s.outcomes, d.Name.Name) && (unread != nil || slices.ContainsFunc(sizeNames(d.Type), isSet)):
			open = append(open, d)
		case columns != nil:
			shape = columns[0].Shape
		}
		for axis, e := range d.Type.Sizes[:min(len(shape), len(d.Type.Sizes))] {
			if _, known := lengths[quoted(e)]; !known {
				lengths[quoted(e)] = shape[axis]
			}
		}
	}
	return open, lengths
}

// collect lists the data as a file would hold it.
func (s *simulator) collect() error {
	for _, d := range s.block.declarations {
		v := s.problem.data.byName[d.Name.Name]
		isOutcome := slices.Contains(s.outcomes, v.name)
		if columns, _ := s.block.columns(d); columns == nil && !isOutcome && !s.block.set[v.name].Valid() {
			continue // it has its default
		}
		if i := slices.IndexFunc(v.value.axes, s.cannotBeMatched); i >= 0 && (i == 0 || len(d.From) < 2) {
			named := v.value.axes[i]
			if isOutcome {
				return lang.Errorf(d.Name, "%s has one value for each label of %s, which one file cannot hold beside the rows", v.name, named.index.name).
					WithHelp("list the labels in index(%s, [...])", named.name)
			}
			s.Notes = append(s.Notes, fmt.Sprintf("%s is left out, since it has one value for each label: give its own file to --data as well", v.name))
			continue
		}
		whole, names := variableOf(v), columnsOf(d)
		for j, name := range names {
			column := whole
			if column.Name = name.Value; len(names) > 1 {
				column.Array = Array{whole.Shape[:1], v.value.Array.Last(j).Floats()}
			}
			if !slices.ContainsFunc(s.Data, func(other Variable) bool { return other.Name == column.Name }) {
				s.Data = append(s.Data, column)
			}
			if d.Type.Name == "date" {
				s.Dates = append(s.Dates, column.Name)
			}
		}
	}
	return nil
}

// cannotBeMatched reports whether one file cannot say which label each item along an axis belongs to.
func (s *simulator) cannotBeMatched(named *size) bool {
	if named == nil || named.labels == nil || named.listed || named.positional() {
		return false
	}
	var columns []string
	lists := false
	for _, d := range s.block.declarations {
		if countOf(d) == named.name {
			columns, lists = append(columns, columnsOf(d)[0].Value), lists || listsLabels(d)
		}
	}
	return !lists || len(slices.Compact(slices.Sorted(slices.Values(columns)))) < len(columns)
}
