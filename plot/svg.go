package plot

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"math"

	"gonum.org/v1/plot/vg"
)

// writeSVG counts in whole tenths of a point, and from each point to the next, which keeps files small.
func (s *scene) writeSVG(file io.Writer) error {
	w := bufio.NewWriter(file)
	put := func(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) } // Flush reports a failure
	tenths := func(l vg.Length) int { return int(math.Round(10 * l.Points())) }
	width, height := tenths(s.size.X), tenths(s.size.Y)
	put(`<svg xmlns="http://www.w3.org/2000/svg" width="%.1fpt" height="%.1fpt" viewBox="0 0 %d %d">`+"\n", s.size.X, s.size.Y, width, height)
	put(`<rect width="%d" height="%d" fill="#fff"/>`+"\n"+`<g fill="none" stroke-linejoin="round">`+"\n", width, height)
	for _, sh := range s.shapes {
		colour := fmt.Sprintf("#%02x%02x%02x", sh.colour.R, sh.colour.G, sh.colour.B)
		switch sh.form {
		case area:
			put(`<path fill="%s"`, colour)
		case dots: // a dot is a line of no length with round ends
			put(`<path stroke="%s" stroke-width="%d" stroke-linecap="round"`, colour, tenths(2*sh.size))
		case dashes:
			put(`<path stroke="%s" stroke-width="%d" stroke-dasharray="%d %d"`, colour, tenths(sh.size), tenths(dashOn), tenths(dashOff))
		default:
			put(`<path stroke="%s" stroke-width="%d"`, colour, tenths(sh.size))
		}
		if sh.colour.A < 255 {
			put(` opacity="%.2f"`, float64(sh.colour.A)/255)
		}
		put(` d="`)
		lastX, lastY := 0, 0
		for _, piece := range sh.pieces {
			for i, p := range piece {
				x, y := tenths(p.X), height-tenths(p.Y)
				switch {
				case sh.form == dots:
					put("M%d %dh0", x, y)
				case i == 0:
					put("m%d %d", x-lastX, y-lastY)
				default:
					put(" %d %d", x-lastX, y-lastY)
				}
				lastX, lastY = x, y
			}
		}
		put("\"/>\n")
	}
	put("</g>\n"+`<g font-family="Arial,Helvetica,'Liberation Sans',sans-serif" fill="#%06x">`+"\n", ink)
	anchors := map[alignment]string{0: "start", centre: "middle", right: "end"}
	for _, l := range s.labels {
		x, y := tenths(l.at.X), height-tenths(l.at.Y)
		put(`<text x="%d" y="%d" font-size="%d" text-anchor="%s"`, x, y, tenths(l.size), anchors[l.align])
		if l.upright {
			put(` transform="rotate(-90 %d %d)"`, x, y)
		}
		put(">%s</text>\n", html.EscapeString(l.text))
	}
	put("</g>\n</svg>\n")
	return w.Flush()
}
