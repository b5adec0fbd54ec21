package mcl

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"sync"

	"github.com/mcl-lang/mcl/internal/data"
)

// A Source supplies named values: [Data], a [Struct], a [File], a [Set] or a [Simulation]. A nil Source supplies none.
type Source interface{ addTo(*sources) }

// Data holds Go numbers, bools and strings, slices of them nested to any depth, and gonum
// vectors and matrices. NaN, a nil pointer and "" are missing values. The values are copied.
type Data map[string]any

func (d Data) addTo(s *sources) { s.data = append(s.data, data.Values("the data", d)) }

// Struct supplies the exported fields of a struct. Given a slice of structs, or of pointers to
// them, it supplies each field as a column. The fields may hold whatever [Data] does.
//
// A field matches the model's name exactly or, failing that, but for case. The tag
// `mcl:"name"` gives a field another name, and `mcl:"-"` hides it.
func Struct(value any) Source { return sources{data: []data.Source{data.Struct("the struct", value)}} }

// File supplies the keys of a JSON file, or the columns of a table. It is opened each time that it is used.
func File(fsys fs.FS, name string) Source {
	return sources{data: []data.Source{data.File(name, func() (io.ReadCloser, error) {
		if fsys == nil {
			return nil, errors.New("there is no file system to open " + name + " in")
		}
		return fsys.Open(name)
	})}}
}

// A Set replaces names of the data block by the values of expressions, such as "[1, 2] / 3".
type Set map[string]string

func (set Set) addTo(s *sources) { maps.Copy(s.set, set) }

type sources struct {
	data []data.Source
	set  Set
}

func (s sources) addTo(to *sources) {
	to.data = append(to.data, s.data...)
	s.set.addTo(to)
}

func collect(from ...Source) sources {
	s := sources{set: Set{}}
	for _, source := range from {
		if source != nil {
			source.addTo(&s)
		}
	}
	return s
}

// lend returns the sources for work that may outlive its call, once that is cancelled.
// After recall has returned, such work no longer reads the caller's memory or files.
func lend(from ...Source) (s sources, recall func()) {
	s, reading := collect(from...), &sync.Mutex{}
	for i, source := range s.data {
		s.data[i] = loan{source, reading}
	}
	return s, sync.OnceFunc(reading.Lock)
}

type loan struct {
	data.Source
	reading *sync.Mutex
}

func (l loan) Read(ctx context.Context, wants []data.Want) (*data.Set, error) {
	if !l.reading.TryLock() {
		return nil, context.Canceled
	}
	defer l.reading.Unlock()
	return l.Source.Read(ctx, wants)
}
