package repl

import (
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A piece is a statement or a function, with the names that decide where it goes and what it replaces.
//
// The names come from its syntax and not from [lang.Info], which only a whole and sound text has. A piece is read
// before its block is known, and stays in a draft while the names that it reads are missing.
type piece struct {
	code          string
	above, beside string // its comments

	name     string // what it declares, or gives a whole new value to
	typed    string // the name and type of a declaration
	bare     bool   // it is a declaration and nothing more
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
	local := p.scan(node)
	switch s := node.(type) {
	case *lang.Func:
		p.name = s.Name.Name
		for _, param := range s.Params {
			local = append(local, param.Name)
		}
	case *lang.Declare:
		p.name, p.typed, p.defines = s.Name.Name, s.Name.Name+": "+s.Type.Text(), []string{s.Name.Name}
		p.bare = s.Dist == nil && s.From == nil && s.Default == nil
		if s.Dist != nil {
			p.subject = p.name
		}
		if in == dataBlock {
			p.defines = append(p.defines, sizesOf(s.Type)...)
		}
	case *lang.Assign:
		if local != nil && !slices.Contains(p.reads, s.Name.Name) {
			p.name, p.defines = s.Name.Name, local
		}
		local = nil
	case *lang.If:
		p.defines = p.assigns
	case *lang.Tilde:
		if _, whole := s.Left.(*lang.Name); whole && (in == priorBlock || in == predictBlock) {
			p.defines = []string{p.subject}
		}
	}
	isLocal := func(name string) bool { return slices.Contains(local, name) }
	p.reads, p.affects = slices.DeleteFunc(p.reads, isLocal), slices.DeleteFunc(p.affects, isLocal)
	return p
}

// scan notes what a node reads, calls and assigns. It returns the names that get their values inside it.
func (p *piece) scan(node lang.Node) (local []string) {
	counters := map[*lang.Name]bool{}
	lang.Walk(node, func(n lang.Node) bool {
		switch n := n.(type) {
		case *lang.Name:
			if !counters[n] {
				p.reads = append(p.reads, n.Name)
			}
		case *lang.Call:
			p.calls = append(p.calls, n.Func.Name)
		case *lang.For:
			markCounter(counters, n, n.Var, n.Over)
		case *lang.Comprehension:
			markCounter(counters, n, n.Var, n.Over)
		case *lang.Assign:
			p.assigns = append(p.assigns, n.Name.Name)
			if n.Op == "" && n.Indices == nil {
				local = append(local, n.Name.Name)
			} else {
				p.reads, p.affects = append(p.reads, n.Name.Name), append(p.affects, n.Name.Name)
			}
		case *lang.Tilde:
			p.affects = append(p.affects, firstName(n.Left))
			if p.subject == "" {
				p.subject = firstName(n.Left)
				if _, indexed := n.Left.(*lang.Index); indexed {
					p.part = strings.Join(strings.Fields(n.Left.Where().Text()), "")
				}
			}
		}
		return true
	})
	return local
}

// markCounter marks the mentions of a loop's variable. What the loop runs over is outside its scope.
func markCounter(marks map[*lang.Name]bool, loop lang.Node, counter *lang.Name, over lang.Expr) {
	lang.Walk(loop, func(n lang.Node) bool {
		if n == over {
			return false
		}
		if name, ok := n.(*lang.Name); ok && name.Name == counter.Name {
			marks[name] = true
		}
		return true
	})
}

func firstName(e lang.Expr) (name string) {
	lang.Walk(e, func(n lang.Node) bool {
		if found, ok := n.(*lang.Name); ok && name == "" {
			name = found.Name
		}
		return name == ""
	})
	return name
}

// sizesOf returns the names that a type of data may bind.
func sizesOf(t *lang.Type) (names []string) {
	sizes := t.Sizes
	if t.Name == "index" {
		sizes = slices.Concat(sizes, t.Args)
	}
	for _, size := range sizes {
		if name, ok := size.(*lang.Name); ok {
			names = append(names, name.Name)
		}
	}
	return names
}

// draws reports whether p calls a built-in function whose result is random, itself or through the draft's functions.
func (d *draft) draws(p piece) bool {
	funcs, _ := d.needs(p)
	for _, caller := range append(funcs, p) {
		for _, name := range caller.calls {
			if entry := stdlib.Lookup(name); entry != nil && entry.Random {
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
