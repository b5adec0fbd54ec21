package trace

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// An Identity tells a problem from others by fingerprints. Comments, layout, the names and formats
// of files, and the kind of processor do not change them. Files of draws store them, so what goes
// into them is part of that format.
type Identity struct {
	// Model covers the statements that the posterior depends on, and Data the values that those read.
	Model, Data uint32
	// Predict covers the predict block, with the statements and the values that it reads.
	Predict uint32
}

// Identity returns the fingerprints of the model with its data.
func (tr *Trace) Identity() Identity { return tr.identityUnder(tr.program) }

// PriorIdentity returns the fingerprints that it has without its likelihood and its predict block.
func (tr *Trace) PriorIdentity() Identity { return tr.identityUnder(tr.program.Prior()) }

func (tr *Trace) identityUnder(p *Program) Identity {
	posterior, predict := p.posteriorPart(), p.partFrom(p.file.Predict.Statements())
	text, values, predicted := newFingerprint(), newFingerprint(), newFingerprint()
	text.words(posterior.words)
	predicted.words(predict.words)
	for _, name := range slices.Sorted(slices.Values(tr.supplied)) {
		switch v, object := tr.data.byName[name], p.info.Lookup(name); {
		case posterior.objects[object]:
			values.variable(v)
		case predict.objects[object]:
			predicted.variable(v)
		}
	}
	for _, p := range tr.declared {
		if h := tr.holdings[p.Name]; h != nil {
			values.array(p.Name, p.Shape(), slices.Concat(h.values.Floats(), h.isHeld.Floats()), nil)
		}
	}
	return Identity{Model: text.Sum32(), Data: values.Sum32(), Predict: predicted.Sum32()}
}

// supplied lists the names whose values came from outside the model. What is computed from those,
// defaults included, may be rounded otherwise on another processor.
func (b *dataBlock) supplied() (names []string) {
	read := map[string]bool{}
	for _, s := range b.declarations {
		columns, _ := b.columns(s) // they have been found once already
		read[s.Name.Name] = columns != nil
	}
	for _, v := range b.scope.variables {
		isSize := v.size() != nil && v.size().Source != ""
		if read[v.name] || isSize || b.set[v.name].Valid() {
			names = append(names, v.name)
		}
	}
	return names
}

// A part is some statements of a model, with all the functions and data statements that they need.
type part struct {
	words   []string
	objects map[*lang.Object]bool // all that those read
}

// posteriorPart has the prior and the likelihood, and every keep, which changes data that it does not name.
func (o *outline) posteriorPart() part {
	keeps := model.Where(o.file.Data.Statements(), func(s lang.Stmt) bool {
		_, is := s.(*lang.Keep)
		return is
	})
	return o.partFrom(keeps, o.file.Prior.Statements(), o.file.Likelihood.Statements())
}

func (o *outline) partFrom(blocks ...[]lang.Stmt) part {
	definitions := map[*lang.Object][]lang.Node{}
	for _, f := range o.file.Funcs {
		definitions[o.info.Defs[f.Name]] = []lang.Node{f}
	}
	for _, s := range o.file.Data.Statements() {
		for _, object := range o.info.Writes(s) {
			if object.Kind != lang.DataSize { // which declaration binds a size makes no difference
				definitions[object] = append(definitions[object], s)
			}
		}
	}
	p := part{objects: map[*lang.Object]bool{}}
	var nodes []lang.Node
	for _, block := range blocks {
		for _, s := range block {
			nodes, p.words = append(nodes, s), append(p.words, lang.Words(s)...)
		}
		p.words = append(p.words, "}")
	}
	added := map[lang.Node]bool{}
	for i := 0; i < len(nodes); i++ { // the list grows on the way
		for _, object := range o.info.Reads(nodes[i]) {
			p.objects[object] = true
			for _, definition := range definitions[object] {
				if !added[definition] {
					added[definition] = true
					nodes, p.words = append(nodes, definition), append(p.words, definingWords(definition)...)
				}
			}
		}
	}
	return p
}

// definingWords leaves out where a declaration finds its values, since the values themselves count.
func definingWords(definition lang.Node) []string {
	s, ok := definition.(*lang.Declare)
	if !ok {
		return lang.Words(definition)
	}
	words := append([]string{s.Name.Name}, lang.Words(s.Type)...)
	if s.Default != nil {
		words = append(words, lang.Words(s.Default)...)
	}
	return words
}

// A splitIdentity gathers the identity of a data set that is fitted group by group. No problem holds
// all of that, so it covers the sources as they are read.
type splitIdentity struct{ Identity }

func newSplitIdentity(o *outline, set map[string]string, column string) *splitIdentity {
	text, values, predicted := newFingerprint(), newFingerprint(), newFingerprint()
	text.words(o.posteriorPart().words)
	predicted.words(o.partFrom(o.file.Predict.Statements()).words)
	values.words([]string{column})
	for _, name := range slices.Sorted(maps.Keys(set)) {
		values.words([]string{name, set[name]})
	}
	for _, want := range o.wants() {
		values.words([]string{want.Name})
	}
	return &splitIdentity{Identity{Model: text.Sum32(), Data: values.Sum32(), Predict: predicted.Sum32()}}
}

// watch returns the sources in a form that adds what is read from them to the identity.
func (id *splitIdentity) watch(sources []data.Source) (watched []data.Source) {
	for _, source := range sources {
		watched = append(watched, watchedSource{source, id})
	}
	return watched
}

type watchedSource struct {
	data.Source
	identity *splitIdentity
}

func (w watchedSource) Read(ctx context.Context, wants []data.Want) (*data.Contents, error) {
	set, err := w.Source.Read(ctx, wants)
	if err != nil {
		return nil, err
	}
	for _, want := range wants {
		if a, _ := set.Get(want); a != nil { // binding reports a column's fault
			f := newFingerprint()
			f.array(want.Name, a.Shape, a.Numbers, a.Labels)
			w.identity.Data += f.Sum32() // a sum does not depend on the order of the sources
		}
	}
	return set, nil
}

// A fingerprint is a CRC, which keeps up with reading the data and has few enough digits to pass
// through a spreadsheet. Writing to it cannot fail.
type fingerprint struct{ hash.Hash32 }

func newFingerprint() fingerprint { return fingerprint{crc32.New(crc32.MakeTable(crc32.Castagnoli))} }

func (f fingerprint) words(words []string) { _, _ = fmt.Fprintf(f, "%q", words) }

func (f fingerprint) variable(v *variable) {
	var labels []string
	if v.size().IsLabelled() {
		labels = v.size().Labels
	}
	f.array(v.name, v.value.Array.Shape(), v.value.Array.Floats(), labels)
}

func (f fingerprint) array(name string, shape []int, numbers []float64, labels []string) {
	_, _ = fmt.Fprintf(f, "%q %v %q", name, shape, labels)
	var buffer []byte
	for chunk := range slices.Chunk(numbers, 4096) {
		buffer = buffer[:0]
		for _, x := range chunk {
			switch {
			case math.IsNaN(x):
				x = math.NaN() // it has many patterns of bits
			case x == 0:
				x = 0 // not -0
			}
			buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(x))
		}
		_, _ = f.Write(buffer)
	}
}
