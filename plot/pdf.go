package plot

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
)

// writePDF writes one page with its font embedded, as journals ask (ISO 32000-1, sections 7.5 and 9.7).
// Text is written as glyph numbers, with a table that lets a reader search and copy it.
func (s *scene) writePDF(w io.Writer) error {
	letters, opacities := map[rune]bool{}, map[uint8]bool{255: true}
	for _, l := range s.labels {
		for _, r := range l.text {
			letters[r] = true
		}
	}
	for _, sh := range s.shapes {
		opacities[sh.colour.A] = true
	}
	var widths, meanings, states strings.Builder
	for _, r := range slices.Sorted(maps.Keys(letters)) {
		fmt.Fprintf(&widths, "%d [%.0f] ", s.glyph(r), s.measure(string(r), 1000))
		fmt.Fprintf(&meanings, "1 beginbfchar <%04x> <%s> endbfchar\n", s.glyph(r), strings.Trim(fmt.Sprintf("%04x", utf16.AppendRune(nil, r)), "[]"))
	}
	for _, a := range slices.Sorted(maps.Keys(opacities)) {
		fmt.Fprintf(&states, "/A%d <</CA %.2f /ca %.2[2]f>> ", a, float64(a)/255)
	}
	objects := []string{ // numbered from 1
		"<</Type /Catalog /Pages 2 0 R>>",
		"<</Type /Pages /Kids [3 0 R] /Count 1>>",
		fmt.Sprintf("<</Type /Page /Parent 2 0 R /MediaBox [0 0 %.2f %.2f] /Contents 4 0 R /Resources <</Font <</F 5 0 R>> /ExtGState <<%s>>>>>>", s.size.X, s.size.Y, &states),
		pdfStream(s.pdfPage()),
		"<</Type /Font /Subtype /Type0 /BaseFont /LiberationSans /Encoding /Identity-H /DescendantFonts [6 0 R] /ToUnicode 9 0 R>>",
		"<</Type /Font /Subtype /CIDFontType2 /BaseFont /LiberationSans /CIDToGIDMap /Identity /FontDescriptor 7 0 R " +
			"/CIDSystemInfo <</Registry (Adobe) /Ordering (Identity) /Supplement 0>> /W [" + widths.String() + "]>>",
		"<</Type /FontDescriptor /FontName /LiberationSans /Flags 32 /FontBBox [-544 -303 1302 980] /ItalicAngle 0 " +
			"/Ascent 905 /Descent -212 /CapHeight 688 /StemV 80 /FontFile2 8 0 R>>",
		pdfStream(liberationsansregular.TTF),
		pdfStream([]byte("/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Letters def /CMapType 2 def\n" +
			"1 begincodespacerange <0000> <ffff> endcodespacerange\n" + meanings.String() + "endcmap CMapName currentdict /CMap defineresource pop end end")),
	}
	file, index := []byte("%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	_, err := w.Write(fmt.Appendf(file, "xref\n0 %d\n%strailer\n<</Size %[1]d /Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, index, len(file)))
	return err
}

func pdfStream(content []byte) string {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = packer.Write(content) // a bytes.Buffer takes everything
	_ = packer.Close()
	return fmt.Sprintf("<</Length %d /Length1 %d /Filter /FlateDecode>>\nstream\n%s\nendstream", packed.Len(), len(content), &packed)
}

func (s *scene) pdfPage() []byte {
	page := []byte("1 j\n")
	put := func(format string, args ...any) { page = fmt.Appendf(page, format, args...) }
	paint := func(look style) {
		c := look.colour
		put("/A%d gs %.3f %.3f %.3f RG %.3[2]f %.3[3]f %.3[4]f rg %.2[5]f w\n", c.A, float64(c.R)/255, float64(c.G)/255, float64(c.B)/255, look.size)
	}
	for _, sh := range s.shapes {
		put("q ")
		switch paint(sh.style); sh.form {
		case dots:
			put("1 J %.2f w\n", 2*sh.size)
		case dashes:
			put("[%d %d] 0 d\n", dashOn, dashOff)
		}
		for _, piece := range sh.pieces {
			for i, p := range piece {
				if i == 0 || sh.form == dots {
					put("%.2f %.2f m ", p.X, p.Y)
				}
				if i > 0 || sh.form == dots {
					put("%.2f %.2f l\n", p.X, p.Y)
				}
			}
		}
		if sh.form == area {
			put("f Q\n")
		} else {
			put("S Q\n")
		}
	}
	paint(area.in(ink, 0))
	for _, l := range s.labels {
		turn, at := "1 0 0 1", s.start(l)
		if l.upright {
			turn = "0 1 -1 0"
		}
		put("BT /F %g Tf %s %.2f %.2f Tm <", l.size, turn, at.X, at.Y)
		for _, r := range l.text {
			put("%04x", s.glyph(r))
		}
		put("> Tj ET\n")
	}
	return page
}
