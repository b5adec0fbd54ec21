package repl

import (
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A piece is a statement or a function, with the names that decide where it goes and what it replaces.
type piece struct {
	code          string
	above, beside string // its comments

	name     string // what it declares, or gives a whole new value to
	typed    string // the name and type of a declaration
	heading  string // of the first column that a declaration reads
	bare     bool   // it is a declaration and nothing more
	branches bool   // it is an if
	subject  string // what is on the left of its first ~
	part     string // that left side, if it is only some elements
	defines  []string
	assigns  []string
	affects  []string // variables from outside it that it updates, or gives a distribution
	reads    []string // variables from outside it
	calls    []string
	standing bool // a function that belongs to the model even if nothing calls it
}

func newPiece(node lang.Node, in block) piece {
	p := piece{code: node.Where().Text()}
	info := lang.Resolve(node, in.place())
	for _, o := range info.Unresolved {
		if o.Kind == lang.UnknownFunction {
			p.calls = append(p.calls, o.Name)
		} else {
			p.reads = append(p.reads, o.Name)
		}
	}
	for _, o := range info.Writes(node) {
		p.noteWrite(o)
	}
	lang.Walk(node, func(n lang.Node) bool {
		if s, ok := n.(*lang.Tilde); ok {
			p.noteLeftSide(s.Left, info)
		}
		return true
	})
	switch s := node.(type) {
	case *lang.Func:
		p.name, p.defines = s.Name.Name, nil
	case *lang.For, *lang.While:
		p.defines = nil
	case *lang.If:
		p.branches = true
	case *lang.Declare:
		p.name, p.typed = s.Name.Name, s.Name.Name+": "+s.Type.Text()
		p.heading = p.name
		if s.From != nil {
			p.heading = s.From[0].Value
		}
		p.bare = s.Dist == nil && s.From == nil && s.Default == nil
		if s.Dist != nil {
			p.subject = p.name
		}
	case *lang.Assign:
		if p.defines != nil {
			p.name = s.Name.Name
		}
	}
	return p
}

// noteWrite notes a variable that p gives a value to.
func (p *piece) noteWrite(o *lang.Object) {
	assigned := o.Assignments != nil
	if assigned {
		p.assigns = append(p.assigns, o.Name)
	}
	switch {
	case o.Kind == lang.UnknownVariable:
		p.affects = append(p.affects, o.Name)
	case o.Kind == lang.DataSize: // p binds it only if no other piece does
		p.defines, p.reads = append(p.defines, o.Name), append(p.reads, o.Name)
	case !assigned || !slices.Contains(p.reads, o.Name): // x = x + 1 is no definition
		p.defines = append(p.defines, o.Name)
	}
}

// noteLeftSide notes what a ~ is about, which is the first variable on its left.
func (p *piece) noteLeftSide(left lang.Expr, info *lang.Info) {
	objects := slices.Concat(info.Writes(left), info.Reads(left))
	first := slices.IndexFunc(objects, func(o *lang.Object) bool { return o.Kind != lang.UnknownFunction })
	if first < 0 {
		return
	}
	o := objects[first]
	if o.Assignments == nil { // or else p computes it
		p.affects = append(p.affects, o.Name)
	}
	if p.subject == "" {
		p.subject = o.Name
		if _, indexed := left.(*lang.Index); indexed {
			p.part = strings.Join(strings.Fields(left.Where().Text()), "")
		}
	}
}

// draws reports whether p calls a built-in function whose result is random.
func (d *draft) draws(p piece) bool {
	return d.calls(p, func(e *stdlib.Entry) bool { return e.Random })
}

// calls reports whether p calls a built-in function of some kind, itself or through the draft's functions.
func (d *draft) calls(p piece, is func(*stdlib.Entry) bool) bool {
	funcs, _ := d.needs(p)
	for _, caller := range append(funcs, p) {
		for _, name := range caller.calls {
			if entry := stdlib.Lookup(name); entry != nil && is(entry) {
				return true
			}
		}
	}
	return false
}

// replaces reports whether p says anew what old said.
func (p piece) replaces(old piece) bool {
	switch {
	case slices.ContainsFunc(old.affects, func(name string) bool {
		return name != p.name && !slices.Contains(p.affects, name)
	}):
		return false // old is a loop that does more than p
	case p.name != "":
		return old.name == p.name || old.subject == p.name && !p.bare // a new type leaves a separate prior alone
	case p.subject == "":
		return false
	case p.part != "":
		return old.subject == p.subject && old.typed == "" && (old.part == "" || old.part == p.part)
	}
	return old.subject == p.subject || old.name == p.subject && old.typed == ""
}

func (p piece) String() string { return p.above + p.code + p.beside + "\n" }

// comments returns those in the gap between two nodes: the one beside the first, and those below it.
func comments(gap string) (beside, below string) {
	for i, line := range strings.Split(gap, "\n") {
		if _, comment, found := strings.Cut(line, "#"); found && i == 0 {
			beside = " #" + comment
		} else if found {
			below += "#" + comment + "\n"
		}
	}
	return beside, below
}
