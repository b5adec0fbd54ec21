package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

const headlessHelp = "add a first line that names the columns, or read them by number, as in x: real[N] from 1"

// mayTakeWhole reports whether a declaration reads all of a table that has no header, if nothing has its name.
func mayTakeWhole(s *lang.Declare) bool {
	rank := len(sizesOf(s.Type))
	return s.From == nil && (s.Default == nil || s.In != nil) && (rank == 1 || rank == 2)
}

func wholeWant(s *lang.Declare) data.Want {
	return wantOf(s, &lang.String{Value: "all columns", Column: data.AllColumns})
}

// findWhole returns the one table without a header that has the rank of a declaration, or none.
func (all tables) findWhole(s *lang.Declare) (found, error) {
	if !mayTakeWhole(s) {
		return found{}, nil
	}
	var vectors, matrices []found
	for _, t := range all.named(s.In) {
		a, err := t.Get(wholeWant(s))
		switch {
		case err != nil && (len(t.Names()) == 1 || len(sizesOf(s.Type)) == 2):
			return found{}, lang.Errorf(s.Name, "%w", err)
		case a == nil || len(a.Shape) != 2:
		case a.Shape[1] == 1:
			vectors = append(vectors, found{a, t, true})
		default:
			matrices = append(matrices, found{a, t, true})
		}
	}
	fitting := vectors
	if len(sizesOf(s.Type)) == 2 && matrices != nil {
		fitting = matrices
	}
	switch len(fitting) {
	case 0:
		return found{}, nil
	case 1:
		f := fitting[0]
		f.Array = new(*f.Array)
		f.Shape = f.Shape[:len(sizesOf(s.Type))]
		return f, nil
	}
	first, second := fitting[0].table.name, fitting[1].table.name
	return found{}, lang.Errorf(s.Name, "%s could be %s or %s, which have no header", s.Name.Name, first, second).
		WithHelp("say which is meant: %s: %s in %q", s.Name.Name, model.Quoted(s.Type), baseName(first))
}

// checkHeadless refuses a table without a header that no declaration reads, or that two would read whole.
func (b *dataBlock) checkHeadless() error {
	var read []table
	takenBy := map[table]*lang.Declare{}
	for _, s := range b.body {
		d, ok := s.(*lang.Declare)
		if !ok {
			continue
		}
		columns, _ := b.findColumns(d, true) // only one that is set can still have a fault
		for _, f := range columns {
			read = append(read, f.table)
			if !f.whole || b.set[d.Name.Name].Valid() {
				continue
			}
			if other := takenBy[f.table]; other != nil {
				err := lang.Errorf(d.Name, "%s has no header, so it could be %s or %s",
					f.table.name, other.Name.Name, d.Name.Name)
				return err.WithHelp(`%s; with several files, add in "file.txt"`, headlessHelp)
			}
			takenBy[f.table] = d
		}
	}
	for _, t := range b.tables {
		if t.Headless && !slices.Contains(read, t) {
			return lang.Errorf(nil, "%s has no header, and nothing is read from it", t.name).WithHelp(headlessHelp)
		}
	}
	return nil
}
