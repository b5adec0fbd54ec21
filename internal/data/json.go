package data

import (
	"bytes"
	"slices"
)

// looksLikeJSON tells JSON from a table, whose header may start like "[Ca],rate".
func looksLikeJSON(head []byte) bool {
	s := jsonScanner{&window{buf: head, ended: true}}
	if s.take('[') {
		return s.peek() == 0 || isDigit(s.peek()) || bytes.IndexByte([]byte(`{[]"-`), s.peek()) >= 0
	}
	onlyComments := len(head) > 0 && s.pos == len(head)
	return s.peek() == '{' || onlyComments
}

// jsonReader reads every file as a series of records, so that each field's first
// axis counts them. A lone object is one record, and loses that axis at the end.
type jsonReader struct {
	jsonScanner
	wanted  fields
	keys    map[string]*field // every key met, as written; nil if it is not wanted
	names   []string
	records int
}

func readJSON(in *window, wants []Want) (*Contents, error) {
	r := jsonReader{jsonScanner: jsonScanner{in}, wanted: newFields(wants), keys: map[string]*field{}}
	for _, f := range r.wanted {
		f.open()
	}
	for _, w := range wants {
		c := r.wanted[decode(w.Name)].columnFor(w)
		if !slices.Contains(in.columns, c) {
			in.columns = append(in.columns, c)
		}
	}
	var err error
	listed := r.take('[')
	if listed {
		err = r.items(']', r.record)
	}
	for !listed && err == nil && r.peek() == '{' { // more than once in JSON Lines
		err = r.record()
	}
	if err != nil {
		return nil, err
	}
	r.peek()
	if r.pos < len(r.buf) {
		return nil, r.expected("the end of the file")
	}
	for _, f := range r.wanted {
		if f.index[0] == 0 && f.fault == "" {
			continue
		}
		r.catchUp(f)
		f.close()
		if !listed && r.records == 1 {
			f.shape, f.faultAt = f.shape[1:], f.faultAt[min(1, len(f.faultAt)):]
		}
	}
	return r.wanted.contents(in.name, r.names, wants), nil
}

// items reads the rest of a list or object, calling item for each member.
func (r *jsonReader) items(closer byte, item func() error) error {
	for !r.take(closer) {
		if err := item(); err != nil {
			return err
		}
		if !r.take(',') && r.peek() != closer {
			return r.expected("a comma or " + string(closer))
		}
	}
	return nil
}

func (r *jsonReader) record() error {
	if !r.take('{') {
		return r.expected(`named values, as in {"y": [1, 2]}`)
	}
	err := r.items('}', r.member)
	r.records++
	return err
}

func (r *jsonReader) member() error {
	if r.peek() != '"' {
		return r.expected("a name in double quotes")
	}
	key, err := r.text()
	if err != nil {
		return err
	}
	f, known := r.keys[string(key)]
	if !known {
		if len(r.names) == maxNames {
			return r.errorf("there are more than the limit of %d keys", maxNames)
		}
		name := decode(string(key))
		f = r.wanted[name]
		r.keys[string(key)], r.names = f, append(r.names, name)
	}
	if !r.take(':') {
		return r.expected("a colon")
	}
	if f != nil && f.index[0] > r.records {
		f.index[0] = r.records
		f.fail("this key occurs twice, the second time on line %d; delete or rename one", r.line())
	}
	if f == nil || f.fault != "" {
		return r.skip()
	}
	r.catchUp(f)
	return r.value(f)
}

// catchUp gives f a missing value for each earlier record that lacked its key.
func (r *jsonReader) catchUp(f *field) {
	for f.index[0] < r.records && f.fault == "" {
		f.addText(nil)
	}
}

func (r *jsonReader) value(f *field) error {
	switch r.peek() {
	case '[':
		return r.list(f)
	case '{':
		f.fail(`this is an object, not a value or a list; from pandas, save with orient="records"`)
		return r.skip()
	case '"':
		text, err := r.text()
		f.addText(text)
		return err
	}
	word := r.word()
	if len(word) == 0 {
		return r.expected("a value")
	}
	switch string(word) {
	case "null", "None", "NaN", "nan", "NA":
		word = nil
	default:
		if hasLeadingZero(word) {
			f.fail("%s starts with a zero; write numbers without thousands commas, and codes in quotes",
				excerpt(string(word)))
		}
	}
	f.addText(word)
	return nil
}

// hasLeadingZero catches [1,000], which is not the list of 1 and 0.
func hasLeadingZero(b []byte) bool { return len(b) > 1 && isDigit(b[1]) && b[0] == '0' }

func (r *jsonReader) list(f *field) error {
	if len(f.index) > maxRank {
		return r.errorf("lists are nested deeper than the limit of %d", maxRank)
	}
	r.pos++
	f.open()
	defer f.close()
	return r.items(']', func() error {
		if f.texts == nil && f.ranked && len(f.index) == len(f.shape) {
			if n := r.numbers(f.numbers); n > 0 {
				f.advance(n)
				return nil
			}
		}
		return r.value(f)
	})
}

// numbers is the fast path for a list's elements. It reads as many plain
// numbers as lie in the window, stops just after the last, and counts them.
func (r *jsonReader) numbers(c *column) (count int) {
	b, i, end := r.buf, r.pos, r.pos
	for {
		value, n := scanNumber(b[i:], '.')
		next := i + n
		if n == 0 || next == len(b) || !endsWord[b[next]] || hasLeadingZero(b[i:]) {
			break
		}
		c.store(value)
		count, end = count+1, next
		if b[next] != ',' {
			break
		}
		for i = next + 1; i < len(b) && isJSONSpace(b[i]); i++ {
		}
	}
	r.pos = end
	return count
}
