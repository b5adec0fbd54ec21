package plot

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// writePNG writes at 300 dpi, or at less if the picture would pass 16 million pixels.
func (s *scene) writePNG(w io.Writer) error {
	const printDPI, maxPixels = 300, 16e6
	squareInches := s.size.X.Dots(1) * s.size.Y.Dots(1)
	dpi := min(printDPI, int(math.Sqrt(maxPixels/squareInches)))
	c := vgimg.NewWith(vgimg.UseWH(s.size.X, s.size.Y), vgimg.UseDPI(dpi))
	s.splitLongLines()
	s.draw(c)
	var file bytes.Buffer
	if _, err := (vgimg.PngCanvas{Canvas: c}).WriteTo(&file); err != nil {
		return err
	}
	const header = 33 // the signature and the IHDR chunk, which must come first
	_, err := w.Write(slices.Insert(file.Bytes(), header, resolutionChunk(dpi)...))
	return err
}

// resolutionChunk returns a pHYs chunk, which image/png cannot write. Without it programs take a picture for 72 dpi.
func resolutionChunk(dpi int) []byte {
	const metresInInch, inMetres, length = 0.0254, 1, 9
	perMetre := binary.BigEndian.AppendUint32(nil, uint32(math.Round(float64(dpi)/metresInInch)))
	body := slices.Concat([]byte("pHYs"), perMetre, perMetre, []byte{inMetres})
	chunk := append(binary.BigEndian.AppendUint32(nil, length), body...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(body))
}

// splitLongLines makes several shapes of each long solid line. The rasteriser takes time quadratic in
// how often a shape crosses a row of pixels, which for a trace is hundreds of times.
func (s *scene) splitLongLines() {
	const segments = 40
	var shapes []shape
	for _, sh := range s.shapes {
		if sh.form != line || sh.colour.A < 255 || len(sh.parts) > 1 {
			shapes = append(shapes, sh)
			continue
		}
		points := sh.parts[0]
		for start := 0; start < len(points)-1; start += segments {
			end := min(start+segments+2, len(points)) // the parts share a segment, so no join is lost
			shapes = append(shapes, shape{sh.style, [][]vg.Point{points[start:end]}})
		}
	}
	s.shapes = shapes
}
