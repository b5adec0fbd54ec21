// Package stdlib is mcl's library: its functions, distributions and constraints,
// each written once as an expression over package ad. One table entry holds a
// name with its arguments, help and definition.
package stdlib

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/mcl-lang/mcl/ad"
)

// A Value is what an expression yields. Exactly one of its fields is set.
type Value struct {
	Array ad.Value
	Dist  *Dist
	Dists []*Dist
	Func  func(args ...Value) (Value, error)
}

// An Entry is one function or distribution of the library.
type Entry struct {
	Name    string
	Params  []Param
	Help    string // a sentence or two
	Example string // an expression that uses it
	Group   string // the heading that it is listed under
	Traits

	define func(c *call) (Value, error)
}

// A Param is one slot of an entry's arguments.
type Param struct {
	Name string
	// Or lists other names that fill the slot with another meaning, as var= does for sd.
	Or       []Param
	Optional bool
	NameOnly bool // cannot be given by position
	Variadic bool // takes all further positional arguments
	// Mark says that it tells which outcomes were censored. Draws cannot follow it, and are made without.
	Mark bool
	// TakesGaps says that missing data is passed to it as NaN, and is neither imputed nor drawn.
	TakesGaps bool

	kind   kind
	domain *domain
	// keepsGaps says that the result is missing wherever this is, though arithmetic on NaN would not make it so.
	keepsGaps bool
}

// IsSize reports whether the argument gives a length or an axis, and takes no part in the result's numbers.
func (p *Param) IsSize() bool { return p.kind == natural }

// A group is a heading of the library's reference, with its entries.
type group struct {
	title   string
	entries func() []Entry
	axes    AxisRule // of those that have no rule of their own
}

// Entries returns the whole library, in the order of its reference.
func Entries() []*Entry { return entries() }

var entries = sync.OnceValue(func() (all []*Entry) {
	for _, g := range slices.Concat(univariateGroups(), multivariateGroups(), functionGroups(), dateGroups()) {
		list := g.entries()
		for i := range list {
			list[i].Group = g.title
			list[i].Axes = cmp.Or(list[i].Axes, g.axes)
			all = append(all, &list[i])
		}
	}
	return all
})

// Lookup returns the entry with the given name, or nil.
func Lookup(name string) *Entry {
	all := Entries()
	if i := slices.IndexFunc(all, func(e *Entry) bool { return e.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// WithRole returns the first entry that has a role, or nil.
func WithRole(role Role) *Entry {
	for _, e := range Entries() {
		if e.Role == role {
			return e
		}
	}
	return nil
}

// Names is the library as one model sees it, with any entries that its program has added.
type Names struct{ Extra []*Entry }

// Lookup returns the entry with the given name, or nil.
func (n Names) Lookup(name string) *Entry {
	if i := slices.IndexFunc(n.Extra, func(e *Entry) bool { return e.Name == name }); i >= 0 {
		return n.Extra[i]
	}
	return Lookup(name)
}

// Has reports whether the library has an entry with the given name.
func (n Names) Has(name string) bool { return n.Lookup(name) != nil }

// FunctionArguments returns how many of an entry's first arguments are functions.
func (n Names) FunctionArguments(name string) int {
	params := n.Lookup(name).Params
	if i := slices.IndexFunc(params, func(p Param) bool { return p.kind != function }); i >= 0 {
		return i
	}
	return len(params)
}

// Names lists the library's entries.
func (n Names) Names() (names []string) {
	for _, e := range slices.Concat(Entries(), n.Extra) {
		names = append(names, e.Name)
	}
	return names
}

// Signature shows how the entry is called: normal(mean, sd | var= | precision=).
func (e *Entry) Signature() string {
	slots := make([]string, len(e.Params))
	for i, p := range e.Params {
		slots[i] = p.Name
		switch {
		case p.NameOnly:
			slots[i] += "="
		case p.Variadic:
			slots[i] += "…"
		}
		for _, other := range p.Or {
			slots[i] += " | " + other.Name + "="
		}
		if p.Optional {
			slots[i] = "[" + slots[i] + "]"
		}
	}
	return e.Name + "(" + strings.Join(slots, ", ") + ")"
}
