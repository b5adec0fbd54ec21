package formats

import (
	"fmt"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mcl-lang/mcl/internal/data"
)

// A converter sets a cell to a value that is not null. It reuses the memory of the cell's text.
type converter func(*data.Cell, parquet.Value)

// converterFor follows LogicalTypes.md of the Parquet format.
func converterFor(t parquet.Type) (converter, error) {
	var logical format.LogicalTypeValue
	if annotation := t.LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	switch logical := logical.(type) {
	case *format.IntType:
		if !logical.IsSigned {
			return unsignedCell, nil
		}
		return func(c *data.Cell, v parquet.Value) { setInteger(c, integer(v)) }, nil
	case *format.DecimalType:
		if logical.Scale >= 0 && logical.Scale <= 100 {
			return decimalConverter(int(logical.Scale)), nil
		}
	case *format.DateType:
		return func(c *data.Cell, v parquet.Value) { setMoment(c, time.Unix(integer(v)*secondsPerDay, 0), "") }, nil
	case *format.TimestampType:
		return timestampConverter(logical), nil
	case *format.TimeType:
		unit := logical.Unit.Value.Duration()
		return func(c *data.Cell, v parquet.Value) { setClock(c, time.Duration(integer(v))*unit) }, nil
	case *format.UUIDType:
		return uuidCell, nil
	case *format.StringType, *format.EnumType, *format.JsonType, *format.NullType:
		return textCell, nil
	case nil:
		if convert := plainConverters[t.Kind()]; convert != nil {
			return convert, nil
		}
	}
	return nil, fmt.Errorf("its type, %s, is not read; save it as 64-bit numbers or as text", t)
}

var plainConverters = map[parquet.Kind]converter{
	parquet.Double:    func(c *data.Cell, v parquet.Value) { c.Kind, c.Number = data.Float64, v.Double() },
	parquet.Float:     func(c *data.Cell, v parquet.Value) { c.Kind, c.Number = data.Float32, float64(v.Float()) },
	parquet.ByteArray: textCell,
	parquet.Boolean:   booleanCell,
	parquet.Int96:     legacyTimestampCell,
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// setInteger keeps the digits of one that a float64 would round, as it may be an ID.
func setInteger(c *data.Cell, n int64) {
	c.Kind, c.Number = data.Float64, float64(n)
	if n > 1<<53 || n < -1<<53 {
		c.Kind, c.Text = data.Decimal, strconv.AppendInt(c.Text[:0], n, 10)
	}
}

func unsignedCell(c *data.Cell, v parquet.Value) {
	n := v.Uint64()
	if v.Kind() == parquet.Int32 {
		n = uint64(v.Uint32())
	}
	c.Kind, c.Number = data.Float64, float64(n)
	if n > 1<<53 {
		c.Kind, c.Text = data.Decimal, strconv.AppendUint(c.Text[:0], n, 10)
	}
}

func decimalConverter(scale int) converter {
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	var unscaled big.Int
	var exact big.Rat
	return func(c *data.Cell, v parquet.Value) {
		if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
			unscaled.SetInt64(integer(v))
		} else {
			digits := v.ByteArray() // in two's complement, with the highest byte first
			unscaled.SetBytes(digits)
			if len(digits) > 0 && digits[0] >= 0x80 {
				unscaled.Sub(&unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
			}
		}
		c.Kind, c.Text = data.Decimal, append(c.Text[:0], exact.SetFrac(&unscaled, divisor).FloatString(scale)...)
		c.Number, _ = exact.Float64()
	}
}

func timestampConverter(t *format.TimestampType) converter {
	unit, zone := t.Unit.Value.Duration(), ""
	if t.IsAdjustedToUTC {
		zone = "Z"
	}
	perSecond := int64(time.Second / unit)
	return func(c *data.Cell, v parquet.Value) {
		setMoment(c, time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(unit)), zone)
	}
}

// legacyTimestampCell reads what Spark and Impala write: the nanoseconds of the day, and then the Julian day.
func legacyTimestampCell(c *data.Cell, v parquet.Value) {
	const julianDayOf1970 = 2440588
	words := v.Int96()
	setMoment(c, time.Unix((int64(words[2])-julianDayOf1970)*secondsPerDay, int64(words[1])<<32|int64(words[0])), "")
}

func textCell(c *data.Cell, v parquet.Value) {
	c.Kind, c.Text = data.Text, append(c.Text[:0], v.ByteArray()...)
}

func booleanCell(c *data.Cell, v parquet.Value) {
	c.Kind, c.Text = data.Text, strconv.AppendBool(c.Text[:0], v.Boolean())
}

func uuidCell(c *data.Cell, v parquet.Value) {
	id := v.ByteArray()
	c.Kind, c.Text = data.Text, fmt.Appendf(c.Text[:0], "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
