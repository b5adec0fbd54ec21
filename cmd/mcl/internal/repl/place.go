package repl

import (
	"github.com/mcl-lang/mcl/lang"
)

// place returns the block that a statement at the prompt belongs in, if any.
func (s *Session) place(stmt lang.Stmt) (block, error) {
	p, homes := newPiece(stmt, noBlock), s.homes()
	_, reads := s.needs(p)
	deepest := deepestOf(homes, reads)
	unclear := lang.Errorf(stmt, "this could belong to more than one block")
	switch stmt := stmt.(type) {
	case *lang.Show:
		return noBlock, nil
	case *lang.Keep:
		return dataBlock, nil
	case *lang.Declare:
		switch {
		case stmt.Dist != nil:
			return max(priorBlock, homes[p.name]), nil
		case stmt.From != nil || stmt.Default != nil || stmt.Type.Name == "index":
			return dataBlock, nil
		}
		return noBlock, unclear.WithHelp("start the line with data, or with prior for a parameter")
	}
	if home, known := homes[p.subject]; p.subject != "" {
		if known && home == dataBlock || !known && s.calculator.Has(p.subject) {
			return likelihoodBlock, nil
		}
		return max(priorBlock, home), nil
	}
	switch home := deepestOf(homes, p.assigns); {
	case addsToTarget(stmt):
		return noBlock, unclear.WithHelp("start the line with prior or likelihood")
	case home != noBlock:
		return home, nil
	case deepest > dataBlock && s.draws(p):
		return predictBlock, nil
	case deepest == dataBlock && (p.name == "" || s.calculator.Has(p.name) || s.draws(p)):
		return noBlock, nil
	}
	return deepest, nil
}

// deepestOf returns the last block that defines one of the names.
func deepestOf(homes map[string]block, names []string) block {
	deepest := noBlock
	for _, name := range names {
		if home, ok := homes[name]; ok {
			deepest = max(deepest, home)
		}
	}
	return deepest
}

func addsToTarget(stmt lang.Stmt) (found bool) {
	lang.Walk(stmt, func(n lang.Node) bool {
		_, is := n.(*lang.Target)
		found = found || is
		return !found
	})
	return found
}
