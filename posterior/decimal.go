package posterior

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// numberRoom is the most space that a number takes.
const numberRoom = len("-1.2345678901234567e-100")

// appendNumber appends the shortest decimal that reads back as x. Formatting is most of the cost
// of a draws file, so numbers of everyday size take a quicker way to the digits that strconv gives.
func appendNumber(text []byte, x float64) []byte {
	const fractionBits = 52
	raw, size := math.Float64bits(x), math.Abs(x)
	fraction := raw & (1<<fractionBits - 1)
	switch {
	case raw == 0:
		return append(text, '0')
	case size < 1e15 && x == float64(int64(x)) && x != 0:
		return strconv.AppendInt(text, int64(x), 10)
	case 1e-4 <= size && size < 1e15 && fraction != 0:
		exponent := int(raw>>fractionBits&0x7ff) - 1023 - fractionBits
		digits, places := shortestDecimal(1<<fractionBits|fraction, exponent)
		return appendDecimal(text, int(raw>>63), uint64(int64(size)), digits, places)
	case math.IsInf(x, 1):
		return append(text, "Inf"...)
	default:
		return strconv.AppendFloat(text, x, 'g', -1, 64)
	}
}

var powersOfFive = [...]uint64{
	1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625, 1220703125,
	6103515625, 30517578125, 152587890625, 762939453125, 3814697265625, 19073486328125, 95367431640625,
}

// shortestDecimal finds the shortest digits / 10^places that rounds to mantissa * 2^exponent, for
// -66 <= exponent < 0 and a mantissa that is not a power of two. It follows Giulietti (2020), "The
// Schubfach way to render doubles", but in this range 128 bits make every product exact.
func shortestDecimal(mantissa uint64, exponent int) (digits uint64, places int) {
	// Scaled by 10^places, the interval that rounds to the number is between 1 and 10 wide, so it
	// holds an integer, and one multiple of ten at most. Its ends are never integers.
	const log10Of2 = 315653 // times 2^20
	places = -(exponent * log10Of2 >> 20)
	shift := uint(1-exponent-places) & 63
	scaled := func(halfUnits uint64) (whole, fraction uint64) {
		high, low := bits.Mul64(halfUnits, powersOfFive[places])
		return high<<(-shift&63) | low>>shift, low << (-shift & 63)
	}
	lower, _ := scaled(2*mantissa - 1)
	upper, _ := scaled(2*mantissa + 1)
	whole, fraction := scaled(2 * mantissa)
	_, roundUp := bits.Add64(fraction, 1<<63-1+whole&1, 0) // to nearest, ties to even
	digits = whole + roundUp
	if tens := upper / 10 * 10; tens > lower {
		digits = tens
	}
	return digits, places
}

// appendDecimal appends digits / 10^places, which has 16 or 17 digits, the given whole part and
// a fraction, after a minus sign if negative is 1. Signs and lengths vary at random from one draw
// to the next, so it avoids branching on them.
func appendDecimal(text []byte, negative int, whole, digits uint64, places int) []byte {
	const zeros = 0x30303030_30303030
	// Move the whole part up a place, leaving a zero for the point to replace, and pad to 18 digits.
	spaced := digits + 9*whole*powersOfFive[places]<<(places&63)
	short := (digits - 1e16) >> 63
	spaced, places = spaced*(1+9*short), places+int(short)
	top, upper := spaced/1e16, spaced/1e8
	middle, bottom := spreadDigits(upper-top*1e8), spreadDigits(spaced-upper*1e8)

	text = slices.Grow(text, numberRoom)
	out := text[len(text) : len(text)+numberRoom]
	out[0] = '-'
	binary.LittleEndian.PutUint64(out[negative:], zeros)
	extraZeros := places - 16
	end := negative + 18 + extraZeros&^(extraZeros>>63) // none if that is negative
	field := (*[18]byte)(out[end-18:])
	field[0], field[1] = '0'+byte(top/10), '0'+byte(top%10)
	binary.LittleEndian.PutUint64(field[2:], zeros|middle)
	binary.LittleEndian.PutUint64(field[10:], zeros|bottom)
	out[end-places-1] = '.'
	end -= bits.LeadingZeros64(bottom) / 8
	if bottom == 0 {
		for out[end-1] == '0' {
			end--
		}
	}
	return text[:len(text)+end]
}

// spreadDigits puts the eight decimal digits of n in eight bytes, the first in the lowest. Each
// step halves all the groups at once, dividing by multiplication.
func spreadDigits(n uint64) uint64 {
	upper := n * 109951163 >> 40
	fours := upper | (n-1e4*upper)<<32
	hundreds := fours * 10486 >> 20 & 0x7f_0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0xf_000f_000f_000f
	return tens | (twos-10*tens)<<8
}
