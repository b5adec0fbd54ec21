package plot

import (
	"image/color"

	"gonum.org/v1/plot/vg"
)

// A form is how a mark's points are drawn.
type form int

const (
	line form = iota
	dashes
	area
	dots
	crosses
)

// A style is the look of a mark. Its size is the width of a line, or the radius of a dot or cross.
type style struct {
	form
	colour color.NRGBA
	size   vg.Length
}

// dashPattern returns the lengths of a dash and of the gap after it, or nil for a solid line.
func (s style) dashPattern() []vg.Length {
	if s.form == dashes {
		return []vg.Length{4, 3}
	}
	return nil
}

// The colours are those of Okabe and Ito (2008), which colour-blind readers can tell apart.
const (
	blue      = 0x0072b2
	orange    = 0xe69f00
	green     = 0x009e73
	purple    = 0xcc79a7
	vermilion = 0xd55e00
	skyBlue   = 0x56b4e9
	paleBlue  = 0xa6cee8
	black     = 0x222222 // a little softer than pure black
	grey      = 0x777777
	paleGrey  = 0xc8c8c8
	faintGrey = 0xececec
	white     = 0xffffff
)

// palette has the colours of chains, groups and functions, in their order.
func palette() []uint32 {
	return []uint32{blue, orange, green, purple, vermilion, skyBlue, black, grey}
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

func (f form) style(hex uint32, size vg.Length) style { return style{f, rgb(hex), size} }

func (s style) withOpacity(opacity float64) style {
	s.colour.A = uint8(255 * opacity)
	return s
}
