package lang

import "slices"

// Info says what each name in a checked text refers to, as go/types does for Go.
type Info struct {
	// Defs has the names that a statement gives a value to, and those of functions and their arguments.
	Defs map[*Name]*Object
	// Uses has the names that are read or called. Those that are built in are absent.
	Uses map[*Name]*Object
	// Objects lists all that the text defines. The functions come first, and the rest in the order of the blocks.
	Objects []*Object
	// Unresolved has a stand-in for each variable and function that the text needs and lacks, to which Defs and
	// Uses map the mentions. It is empty if the text is sound.
	Unresolved []*Object

	top      map[string]*Object
	standIns map[standIn]*Object
}

type standIn struct {
	name string
	kind Kind
}

// An Object is a variable or a function.
type Object struct {
	Name  string
	Kind  Kind
	Place Place
	// At is where it is first defined. It has no span if an earlier script defined it.
	// An unresolved object has no Place, and At is where it is first missed.
	At *Name
	// Declaration is set if it has a type, and Func if it is a function.
	Declaration *Declare
	Func        *Func
	// Assignments and Uses are in the order of the text.
	Assignments []*Assign
	Uses        []*Name
}

// A Kind is what an object is, in the words of an error.
type Kind string

// The kinds.
const (
	Computed     Kind = "a computed value"
	Argument     Kind = "an argument"
	DeclaredData Kind = "declared data"
	DataSize     Kind = "a size that the data fixes"
	Parameter    Kind = "a parameter"
	LoopVariable Kind = "a loop variable"
	Function     Kind = "a function"
	// These are the kinds of unresolved objects. A name is taken for a function only where it is called.
	UnknownVariable Kind = "an unknown variable"
	UnknownFunction Kind = "an unknown function"
)

// A Place is where a statement stands.
type Place int

// The places. The blocks are in their order in a file.
const (
	InData Place = iota
	InPrior
	InLikelihood
	InPredict
	InProposal
	InScript
	InFunc
)

func (p Place) String() string {
	switch p {
	case InScript:
		return "a script"
	case InFunc:
		return "a function"
	}
	return "the " + blockNames()[p] + " block"
}

// draws reports whether ~ gives a variable a random value.
func (p Place) draws() bool { return p == InPredict || p == InScript }

// Lookup returns the variable that a block defines at its top level under a name, or nil.
func (info *Info) Lookup(name string) *Object { return info.top[name] }

// Reads returns the objects that a node reads or calls, with those that the functions among them do.
func (info *Info) Reads(n Node) []*Object {
	var found objectSet
	var visit func(Node) bool
	visit = func(n Node) bool {
		var o *Object
		switch n := n.(type) {
		case *Name:
			o = info.Uses[n]
		case *Call:
			o = info.Uses[n.Func]
		}
		if found.add(o) && o.Func != nil {
			Walk(o.Func, visit)
		}
		return true
	}
	Walk(n, visit)
	return found.list
}

// Writes returns the objects that a node defines, assigns to or draws, with the sizes that it binds.
func (info *Info) Writes(n Node) []*Object {
	var found objectSet
	Walk(n, func(n Node) bool {
		switch n := n.(type) {
		case *Name:
			found.add(info.Defs[n])
		case *Declare:
			found.add(info.Defs[n.Name])
		case *Assign:
			found.add(info.Defs[n.Name])
		}
		return true
	})
	return found.list
}

// An objectSet keeps the order in which its members came.
type objectSet struct {
	list []*Object
	has  map[*Object]bool
}

// add reports whether o is new. It ignores nil.
func (s *objectSet) add(o *Object) bool {
	if o == nil || s.has[o] {
		return false
	}
	if s.has == nil {
		s.has = map[*Object]bool{}
	}
	s.has[o] = true
	s.list = append(s.list, o)
	return true
}

func (info *Info) use(name *Name, o *Object) {
	info.Uses[name] = o
	o.Uses = append(o.Uses, name)
}

func (info *Info) write(name *Name, o *Object) { info.Defs[name] = o }

// unresolved returns the one object that stands in for a missing variable or function.
func (info *Info) unresolved(name *Name, kind Kind) *Object {
	key := standIn{name.Name, kind}
	if info.standIns[key] == nil {
		info.standIns[key] = &Object{Name: name.Name, Kind: kind, At: name}
		info.Unresolved = append(info.Unresolved, info.standIns[key])
	}
	return info.standIns[key]
}

// merge makes one object of two, which the branches of an if have defined.
func (info *Info) merge(kept, other *Object) {
	info.Defs[other.At] = kept
	for _, s := range other.Assignments {
		info.Defs[s.Name] = kept
	}
	for _, name := range other.Uses {
		info.Uses[name] = kept
	}
	kept.Assignments = append(kept.Assignments, other.Assignments...)
	kept.Uses = append(kept.Uses, other.Uses...)
	// It is among the last, so a search from the end keeps a long chain of branches quick.
	for i, o := range slices.Backward(info.Objects) {
		if o == other {
			info.Objects = slices.Delete(info.Objects, i, i+1)
			break
		}
	}
}
