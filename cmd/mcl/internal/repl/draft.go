package repl

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/lang"
)

// A block is a section of a model file. They are numbered in the order of the file.
type block int

const (
	noBlock block = iota - 1
	dataBlock
	priorBlock
	likelihoodBlock
	predictBlock
	proposalBlock
	inferBlock
	blockCount
)

func blockNames() []string {
	return []string{"data", "prior", "likelihood", "predict", "proposal", "infer"}
}

func (b block) String() string { return blockNames()[b] }

// place returns the place by whose rules the names of a statement in b are resolved.
func (b block) place() lang.Place {
	if b == noBlock || b == inferBlock {
		return lang.InLikelihood // where neither ~ nor a size defines a name
	}
	return lang.Place(b)
}

// A draft is the model so far. Edits copy its slices, so a copy of a draft is a snapshot.
type draft struct {
	files   []string // of data, relative to the working directory
	decimal string   // the mark that the data block states, if any
	columns []column // of the files that were loaded
	asked   []piece  // expressions whose names the model must have, though it does not read them
	funcs   []piece
	blocks  [blockCount][]piece
	// heads has each block's own comments, and foot those after the last.
	heads [blockCount]piece
	foot  string
}

// readDraft takes a file apart, and says which blocks it has. Its data files are relative to dir.
func readDraft(file *lang.File, dir string) (d draft, given []block) {
	type placed struct {
		lang.Span
		*piece
	}
	var all []placed
	d.funcs = make([]piece, len(file.Funcs))
	for i, f := range file.Funcs {
		d.funcs[i] = newPiece(f, noBlock)
		d.funcs[i].standing = true
		all = append(all, placed{f.Span, &d.funcs[i]})
	}
	for _, name := range file.DataFiles {
		d.addFile(dir, name.Value)
	}
	for i, section := range []*lang.Block{
		file.Data, file.Prior, file.Likelihood, file.Predict, file.Proposal, file.Infer,
	} {
		if section == nil {
			continue
		}
		b, head := block(i), section.Span
		if b == dataBlock && file.DataFiles != nil {
			head.End = file.DataFiles[len(file.DataFiles)-1].End
		}
		if b == dataBlock && file.Decimal != nil {
			head.End, d.decimal = file.Decimal.End, file.Decimal.Value
		}
		given = append(given, b)
		all = append(all, placed{head, &d.heads[b]})
		d.blocks[b] = make([]piece, len(section.Body))
		for j, s := range section.Body {
			d.blocks[b][j] = d.take(s, b, dir)
			all = append(all, placed{s.Where(), &d.blocks[b][j]})
		}
	}
	slices.SortFunc(all, func(a, b placed) int { return cmp.Compare(a.Start, b.Start) })
	text, end, last := "\n"+file.Source.Text, 0, &piece{}
	for _, next := range all {
		last.beside, next.above = comments(text[end : next.Start+1])
		end, last = next.End+1, next.piece
	}
	last.beside, d.foot = comments(text[end:])
	return d, given
}

// take makes a piece of a statement. A file that it names joins the others, so that the piece needs no directory.
func (d *draft) take(s lang.Stmt, b block, dir string) piece {
	p := newPiece(s, b)
	if s, ok := s.(*lang.Declare); ok && s.In != nil {
		base := filepath.Base(s.In.Value)
		if !slices.ContainsFunc(d.files, func(file string) bool { return filepath.Base(file) == s.In.Value }) {
			d.addFile(dir, s.In.Value)
		}
		p.code = p.code[:s.In.Start-s.Start] + quote(base) + p.code[s.In.End-s.Start:]
	}
	return p
}

func (d *draft) addFile(dir, name string) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	if !slices.Contains(d.files, name) {
		d.files = append(slices.Clip(d.files), name)
	}
}

func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// put returns the list with p in place of what it replaces, or else at the end.
func put(list []piece, p piece) (_ []piece, replaced bool) {
	at := slices.IndexFunc(list, p.replaces)
	if at < 0 {
		return append(slices.Clip(list), p), false
	}
	// a new prior keeps the type
	if old := list[at]; old.typed != "" && p.name == "" && strings.HasPrefix(p.code, p.subject) {
		p.code, p.name, p.typed = old.typed+p.code[len(p.subject):], old.name, old.typed
		p.reads = slices.Concat(p.reads, old.reads)
	}
	// What p reads may have been defined after the piece that it replaces, and must then move above it.
	var needed, rest []piece
	wanted := slices.Clone(p.reads)
	for _, later := range slices.Backward(list[at+1:]) {
		switch {
		case p.replaces(later):
		case overlap(wanted, slices.Concat(later.defines, later.assigns)):
			needed, wanted = append(needed, later), append(wanted, later.reads...)
		default:
			rest = append(rest, later)
		}
	}
	slices.Reverse(needed)
	slices.Reverse(rest)
	return slices.Concat(list[:at], needed, []piece{p}, rest), true
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

// homes says which block defines each variable of the model, or would if it were read.
func (d *draft) homes() map[string]block {
	homes := d.ownHomes()
	for _, c := range d.columns {
		for _, name := range c.defines {
			if _, own := homes[name]; !own {
				homes[name] = dataBlock
			}
		}
	}
	return homes
}

// ownHomes is homes without the columns.
func (d *draft) ownHomes() map[string]block {
	homes := map[string]block{}
	for b := predictBlock; b >= dataBlock; b-- {
		for _, p := range d.blocks[b] {
			for _, name := range p.defines {
				homes[name] = b
			}
		}
	}
	return homes
}

func (d *draft) function(name string) (piece, bool) {
	if i := slices.IndexFunc(d.funcs, func(f piece) bool { return f.name == name }); i >= 0 {
		return d.funcs[i], true
	}
	return piece{}, false
}

// needs returns the functions that pieces reach, and the variables that any of these read.
func (d *draft) needs(pieces ...piece) (funcs []piece, variables []string) {
	seen := map[string]bool{}
	for queue := slices.Clone(pieces); len(queue) > 0; queue = queue[1:] {
		variables = append(variables, queue[0].reads...)
		for _, name := range slices.Concat(queue[0].calls, queue[0].reads) {
			if seen[name] {
				continue
			}
			seen[name] = true
			if f, ok := d.function(name); ok {
				funcs, queue = append(funcs, f), append(queue, f)
			}
		}
	}
	slices.Sort(variables)
	return funcs, slices.Compact(variables)
}

// modelNeeds is needs for the whole model.
func (d *draft) modelNeeds() (funcs []piece, variables []string) {
	roots := append(slices.Concat(d.blocks[:inferBlock]...), d.asked...)
	for _, f := range d.funcs {
		if f.standing {
			roots = append(roots, piece{calls: []string{f.name}})
		}
	}
	return d.needs(roots...)
}

// reading returns the draft with all that an expression reads.
func (d draft) reading(p piece) draft {
	d.asked = append(slices.Clip(d.asked), p)
	return d
}

// upTo returns the draft without the blocks after b.
func (d draft) upTo(b block) draft {
	clear(d.blocks[b+1:])
	return d
}

// text writes the model, with constants at the top of its data block.
func (d *draft) text(constants string) string {
	var text strings.Builder
	for b, pieces := range d.blocks {
		head, body := block(b).String(), join(pieces)
		if block(b) == dataBlock {
			body = constants + body
			if d.files != nil {
				quoted := make([]string, len(d.files))
				for i, file := range d.files {
					quoted[i] = quote(file)
				}
				head += " " + strings.Join(quoted, ", ")
			}
			if d.decimal != "" {
				head += " decimal " + quote(d.decimal)
			}
		}
		text.WriteString(d.heads[b].above)
		if body != "" || block(b) == dataBlock && d.files != nil {
			text.WriteString(head + " {" + d.heads[b].beside + "\n" + body + "}\n\n")
		}
		if block(b) == dataBlock {
			funcs, _ := d.modelNeeds()
			text.WriteString(join(funcs) + "\n")
		}
	}
	return text.String() + d.foot
}

func join(pieces []piece) string {
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.String())
	}
	return text.String()
}
