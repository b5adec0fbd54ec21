package lang

// Walk calls visit for n and then, unless visit returns false, for the nodes inside it in the order
// of the text. A Name is visited only where it is read as a value: the names that a statement,
// comprehension or function defines, and those of called functions and their arguments, are not.
func Walk(n Node, visit func(Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	switch n := n.(type) {
	case *Block:
		walkAll(visit, n.Statements()...)
	case *Func:
		walkAll(visit, n.Body...)
	case *Declare:
		walkAll[Node](visit, n.Type, n.Default, n.Dist)
	case *Type:
		walkAll(visit, n.Args...)
		walkAll(visit, n.Sizes...)
	case *Tilde:
		walkAll(visit, n.Left, n.Dist)
	case *Assign:
		walkAll(visit, n.Indices...)
		Walk(n.Value, visit)
	case *Target:
		Walk(n.Value, visit)
	case *For:
		Walk(n.Over, visit)
		walkAll(visit, n.Body...)
	case *While:
		Walk(n.Cond, visit)
		walkAll(visit, n.Body...)
	case *If:
		Walk(n.Cond, visit)
		walkAll(visit, n.Then...)
		walkAll(visit, n.Else...)
	case *Return:
		Walk(n.Value, visit)
	case *Keep:
		Walk(n.Cond, visit)
	case *Show:
		Walk(n.Value, visit)
	case *Unary:
		Walk(n.X, visit)
	case *Binary:
		walkAll(visit, n.X, n.Y)
	case *Range:
		walkAll(visit, n.From, n.To)
	case *Call:
		for _, arg := range n.Args {
			Walk(arg.Value, visit)
		}
	case *Index:
		Walk(n.X, visit)
		walkAll(visit, n.Indices...)
	case *List:
		walkAll(visit, n.Items...)
	case *Comprehension:
		walkAll(visit, n.Item, n.Over, n.Cond)
	}
}

func walkAll[N Node](visit func(Node) bool, nodes ...N) {
	for _, n := range nodes {
		Walk(n, visit)
	}
}
