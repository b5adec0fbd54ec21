package data

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// powersOfTen are those that both a uint64 and a float64 hold exactly.
var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

func isDigit(c byte) bool { return c-'0' < 10 }

// scanNumber reads the decimal number that b starts with, exactly rounded, and
// returns its length: 0 if there is none or it overflows. The decimal mark is
// mark, or 0 to allow none. Most of the time spent reading a file is spent here.
func scanNumber(b []byte, mark byte) (value float64, n int) {
	if len(b) == 0 {
		return 0, 0
	}
	var negative uint64
	if b[0] == '-' { // compiles without a jump, which random signs would mispredict
		negative = 1
	}
	i := int(negative)
	if b[0] == '+' {
		i = 1
	}
	start := i
	var mantissa uint64
	for ; i < len(b) && isDigit(b[i]); i++ {
		mantissa = mantissa*10 + uint64(b[i]-'0')
	}
	digits, decimals := i-start, 0
	if i < len(b) && b[i] == mark && mark != 0 {
		i++
		start = i
		for ; i+8 <= len(b); i += 8 {
			group, ok := eightDigits(binary.LittleEndian.Uint64(b[i:]))
			if !ok {
				break
			}
			mantissa = mantissa*1e8 + group
		}
		for ; i < len(b) && isDigit(b[i]); i++ {
			mantissa = mantissa*10 + uint64(b[i]-'0')
		}
		decimals = i - start
		digits += decimals
	}
	switch {
	case digits == 0:
		return 0, 0
	case digits >= len(powersOfTen) || i < len(b) && b[i]|0x20 == 'e':
		return scanScientific(b, i, mark)
	case mantissa <= 1<<53:
		// Both operands are exact, so the quotient is rounded once: Clinger (1990),
		// "How to read floating point numbers accurately".
		value = float64(int64(mantissa)) / float64(powersOfTen[decimals])
	default:
		value = divide(mantissa, powersOfTen[decimals])
	}
	return math.Float64frombits(math.Float64bits(value) | negative<<63), i
}

// eightDigits converts eight bytes at once if all are digits: Lemire (2021),
// "Number parsing at a gigabyte per second".
func eightDigits(w uint64) (uint64, bool) {
	w ^= 0x3030303030303030
	if (w|(w+0x7676767676767676))&0x8080808080808080 != 0 {
		return 0, false
	}
	w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
	w = (w*100 + w>>16) & 0x0000ffff0000ffff
	return (w*10000 + w>>32) & 0xffffffff, true
}

// divide returns a/b exactly rounded. The integer quotient has at least 62
// bits, and its last one records any remainder, so converting it rounds rightly.
func divide(a, b uint64) float64 {
	shiftA, shiftB := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<shiftA, b<<shiftB
	quotient, remainder := bits.Div64(a>>2, a<<62, b)
	scale := math.Float64frombits(uint64(1023+shiftB-shiftA-62) << 52)
	return float64(int64(quotient|min(remainder, 1))) * scale
}

// scanScientific finishes a number whose digits end at b[end], when they are
// many or an exponent may follow.
func scanScientific(b []byte, end int, mark byte) (float64, int) {
	if i := end + 1; i < len(b) && b[end]|0x20 == 'e' {
		if b[i] == '-' || b[i] == '+' {
			i++
		}
		for ; i < len(b) && isDigit(b[i]); i++ {
			end = i + 1
		}
	}
	text := b[:end]
	if mark == ',' {
		text = bytes.Replace(text, []byte{','}, []byte{'.'}, 1)
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return 0, 0
	}
	return value, end
}

// parseNumber is scanNumber for a text that must hold nothing else.
func parseNumber(text []byte, mark byte) (float64, bool) {
	value, n := scanNumber(text, mark)
	return value, n > 0 && n == len(text)
}
