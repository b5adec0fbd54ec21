package cli

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/alecthomas/kong"
)

// These types are for flags that are no settings. They refuse 0, so that it can stand for one that was not given.

// A count is a whole number, 1 or more.
type count int

func (n *count) Decode(ctx *kong.DecodeContext) error {
	x, err := decodeNumber(ctx, fmt.Sprint("a whole number from 1 to ", math.MaxInt32), func(x float64) bool {
		return x >= 1 && x <= math.MaxInt32 && x == math.Trunc(x)
	})
	*n = count(x)
	return err
}

// An amount is a finite number above 0.
type amount float64

func (a *amount) Decode(ctx *kong.DecodeContext) error {
	x, err := decodeNumber(ctx, "a number above 0", func(x float64) bool { return x > 0 && x <= math.MaxFloat64 })
	*a = amount(x)
	return err
}

// A duration is a number of seconds, or a time with its units, such as 1m30s.
type duration time.Duration

func (d *duration) Decode(ctx *kong.DecodeContext) error {
	text := nextWord(ctx)
	for _, unit := range []string{"", "s"} {
		if parsed, err := time.ParseDuration(text + unit); err == nil && parsed > 0 {
			*d = duration(parsed)
			return nil
		}
	}
	return fmt.Errorf("expected a time such as 30 (seconds) or 5m, but got %q", text)
}

func decodeNumber(ctx *kong.DecodeContext, want string, valid func(float64) bool) (float64, error) {
	text := nextWord(ctx)
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !valid(x) {
		return 0, fmt.Errorf("expected %s, but got %q", want, text)
	}
	return x, nil
}

// nextWord takes a flag's value even if it starts with a minus sign, so that the error can be about the value.
func nextWord(ctx *kong.DecodeContext) string {
	if ctx.Scan.Peek().IsEOL() {
		return ""
	}
	return ctx.Scan.Pop().String()
}
