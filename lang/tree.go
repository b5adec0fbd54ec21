package lang

// A File is a parsed model. A block that the text lacks is nil.
type File struct {
	Source *Source
	Funcs  []*Func
	// DataFiles are the default files named after the word data.
	DataFiles []*String
	// Decimal is the decimal mark that is stated after them, if any.
	Decimal *String

	Data, Prior, Likelihood, Predict, Proposal, Infer *Block
}

// A Script is text as the REPL takes it: functions, and statements outside any block.
type Script struct {
	Source *Source
	Funcs  []*Func
	Body   []Stmt
}

// A Block is one of the top-level sections of a file. Its span is that of its name.
type Block struct {
	Span
	Body []Stmt
}

// Statements returns the body of a block, which may be nil.
func (b *Block) Statements() []Stmt {
	if b == nil {
		return nil
	}
	return b.Body
}

// A Func is a function definition. The short form, fn f(x) = e, has one Return as its body.
type Func struct {
	Span
	Name   *Name
	Params []*Name
	Body   []Stmt
}

// A Node is any part of the tree.
type Node interface{ Where() Span }

// A Stmt is a statement.
type Stmt interface {
	Node
	stmt()
}

// An Expr is an expression.
type Expr interface {
	Node
	expr()
}

type (
	// Declare is name: type, followed by any of from, = and ~.
	Declare struct {
		Span
		Name    *Name
		Type    *Type
		From    []*String // the columns to read, if they are not called Name
		In      *String   // the file to read them from
		Default Expr
		Dist    Expr
	}

	// Tilde is left ~ distribution.
	Tilde struct {
		Span
		Left, Dist Expr
	}

	// Assign is name = value or name[indices] = value. For += and its kin Op is the
	// arithmetic operator, and for plain assignment it is empty.
	Assign struct {
		Span
		Name    *Name
		Indices []Expr
		Op      Op
		Value   Expr
	}

	// Target is target += value.
	Target struct {
		Span
		Value Expr
	}

	// For is for name in vector { body }.
	For struct {
		Span
		Var  *Name
		Over Expr
		Body []Stmt
	}

	// While is while condition { body }.
	While struct {
		Span
		Cond Expr
		Body []Stmt
	}

	// If is a condition with its branches. An else if is an If alone in Else.
	If struct {
		Span
		Cond       Expr
		Then, Else []Stmt
	}

	// Return ends a function.
	Return struct {
		Span
		Value Expr
	}

	// Keep drops the rows of the data where Cond is 0.
	Keep struct {
		Span
		Cond Expr
	}

	// Show is an expression standing alone, which only a Script may hold.
	Show struct {
		Span
		Value Expr
	}
)

// A Type is name(args)[sizes], where both lists are optional.
type Type struct {
	Span
	Name  string
	Args  []Expr
	Sizes []Expr
}

type (
	// Number is a numeric literal.
	Number struct {
		Span
		Value float64
	}

	// String is a quoted label, column name or file name.
	String struct {
		Span
		Value string
		// Column is set where from gives a column's number. The Value is then "column 2" or the like.
		Column int
	}

	// Name is a variable, or a function passed as an argument.
	Name struct {
		Span
		Name string
	}

	// Unary is -x (Op is Sub) or not x.
	Unary struct {
		Span
		Op Op
		X  Expr
	}

	// Binary is x op y.
	Binary struct {
		Span
		Op   Op
		X, Y Expr
	}

	// Range is from:to. As an index, either end or both may be nil.
	Range struct {
		Span
		From, To Expr
	}

	// Call is name(args).
	Call struct {
		Span
		Func *Name
		Args []Arg
	}

	// Index is x[indices].
	Index struct {
		Span
		X       Expr
		Indices []Expr
	}

	// List is [a, b, c].
	List struct {
		Span
		Items []Expr
	}

	// Comprehension is [item for name in vector], with an optional if.
	Comprehension struct {
		Span
		Item Expr
		Var  *Name
		Over Expr
		Cond Expr
	}
)

// An Arg is one argument of a call. Name is nil if it is positional.
type Arg struct {
	Name  *Name
	Value Expr
}

// An Op is an operator, as it is written.
type Op string

// The operators, loosest first.
const (
	Or           Op = "or"
	And          Op = "and"
	Not          Op = "not"
	Equal        Op = "=="
	NotEqual     Op = "!="
	Less         Op = "<"
	LessEqual    Op = "<="
	Greater      Op = ">"
	GreaterEqual Op = ">="
	Add          Op = "+"
	Sub          Op = "-"
	Mul          Op = "*"
	Div          Op = "/"
	Mod          Op = "%"
	MatMul       Op = "@"
	Pow          Op = "^"
)

func (*Declare) stmt() {}
func (*Tilde) stmt()   {}
func (*Assign) stmt()  {}
func (*Target) stmt()  {}
func (*For) stmt()     {}
func (*While) stmt()   {}
func (*If) stmt()      {}
func (*Return) stmt()  {}
func (*Keep) stmt()    {}
func (*Show) stmt()    {}

func (*Number) expr()        {}
func (*String) expr()        {}
func (*Name) expr()          {}
func (*Unary) expr()         {}
func (*Binary) expr()        {}
func (*Range) expr()         {}
func (*Call) expr()          {}
func (*Index) expr()         {}
func (*List) expr()          {}
func (*Comprehension) expr() {}
