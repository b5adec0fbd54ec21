package plot

import (
	"iter"
	"math"
	"strconv"
	"strings"
	"time"
)

type tick struct {
	value float64
	text  string
}

// ticks returns the closest round values whose labels fit: fits is told the least fraction of the axis
// between two of them. Failing that it returns one.
//
// gonum/plot's DefaultTicks does not know how much room there is, and labels all of 1.00001 to 1.00004 as 1.
func (a *axis) ticks(fits func(spacing float64, ticks []tick) bool) (ticks []tick) {
	for i, name := range a.categories {
		ticks = append(ticks, tick{float64(i), name})
	}
	if a.hidden || a.categories != nil {
		return ticks
	}
	lo, hi := a.limits()
	for next := range a.choices(lo, hi) {
		if len(next) == 0 {
			break
		}
		ends := thin(ticks, 2)
		switch {
		case len(next) == 1 && len(ends) == 2 && fits(leastGap(ends)/(hi-lo), ends):
			return ends // two ticks give a scale, and one does not
		case len(next) == 1 || len(next) <= 9 && fits(leastGap(next)/(hi-lo), next):
			return next
		}
		ticks = next
	}
	return thin(ticks, 1)
}

func leastGap(ticks []tick) float64 {
	least := math.Inf(1)
	for i := 1; i < len(ticks); i++ {
		least = min(least, ticks[i].value-ticks[i-1].value)
	}
	return least
}

// choices yields ever sparser ticks for a range.
func (a *axis) choices(lo, hi float64) iter.Seq[[]tick] {
	const year1, year9999 = -719162, 2932896 // in days
	switch {
	case a.scale == logarithmic:
		return logTicks(lo, hi)
	case a.scale == calendar && lo > year1 && hi < year9999:
		return dateTicks(lo, hi)
	}
	return evenTicks(lo, hi, a.integer)
}

func evenTicks(lo, hi float64, integer bool) iter.Seq[[]tick] {
	return func(yield func([]tick) bool) {
		for step, power := range roundSteps((hi - lo) / 10) {
			if integer && step < 1 {
				continue
			}
			var ticks []tick
			for value := range multiples(step, lo, hi) {
				ticks = append(ticks, tick{value, formatTick(value, power, max(-lo, hi))})
			}
			if !yield(ticks) {
				return
			}
		}
	}
}

// multiples yields those of a step from lo to hi.
func multiples(step, lo, hi float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		first := math.Ceil(lo/step - 1e-9)
		for k := range int(math.Floor(hi/step+1e-9)-first) + 1 {
			if !yield((first + float64(k)) * step) {
				return
			}
		}
	}
}

// logTicks takes logarithms for the range. It yields 1, 2, 5, 10, then 1, 3, 10, and then powers of ten.
func logTicks(lo, hi float64) iter.Seq[[]tick] {
	at := func(stride float64, digits ...float64) (ticks []tick) {
		for power := range multiples(stride, lo-1, hi) {
			for _, digit := range digits {
				value := power + math.Log10(digit)
				text := strconv.FormatFloat(digit*math.Pow10(int(power)), 'f', max(-int(power), 0), 64)
				if lo < -4.5 || hi > 5.5 {
					text = strings.ReplaceAll(strconv.Itoa(int(digit))+"e"+strconv.Itoa(int(power)), "-", "−")
				}
				if value >= lo-1e-9 && value <= hi+1e-9 {
					ticks = append(ticks, tick{value, text})
				}
			}
		}
		return ticks
	}
	return func(yield func([]tick) bool) {
		if len(at(1, 1, 2, 5)) < 3 && max(-lo, hi) < 290 { // so short a range is nearly linear
			for ticks := range evenTicks(math.Pow(10, lo), math.Pow(10, hi), false) {
				for i := range ticks {
					ticks[i].value = math.Log10(ticks[i].value)
				}
				if !yield(ticks) {
					return
				}
			}
		}
		if !yield(at(1, 1, 2, 5)) || !yield(at(1, 1, 3)) {
			return
		}
		for stride := range roundSteps(1) {
			if !yield(at(stride, 1)) {
				return
			}
		}
	}
}

// dateTicks takes days since 1970-01-01. It yields round times of day, then days, months and years.
func dateTicks(lo, hi float64) iter.Seq[[]tick] {
	const secondsInDay, daysInMonth = 86400, 30
	date := func(days float64) time.Time { return time.Unix(int64(math.Round(days*secondsInDay)), 0).UTC() }
	bySeconds := func(step float64, layout string) (ticks []tick) {
		for days := range multiples(step/secondsInDay, lo, hi) {
			ticks = append(ticks, tick{days, date(days).Format(layout)})
		}
		return ticks
	}
	byMonths := func(step float64, layout string) (ticks []tick) {
		for month := range multiples(step, float64(12*date(lo).Year()), float64(12*date(hi).Year()+11)) {
			first := time.Date(0, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC)
			if days := float64(first.Unix() / secondsInDay); days >= lo && days <= hi {
				ticks = append(ticks, tick{days, first.Format(layout)})
			}
		}
		return ticks
	}
	units := []struct {
		ticks        func(step float64, layout string) []tick
		size, inDays float64
		layout       string
		counts       []float64
	}{
		{bySeconds, 1, 1. / secondsInDay, "15:04:05", []float64{1, 5, 15, 30}},
		{bySeconds, 60, 60. / secondsInDay, "2 Jan 15:04", []float64{1, 5, 15, 30, 60, 180, 360, 720}},
		{bySeconds, secondsInDay, 1, "2 Jan 2006", []float64{1, 2, 4, 7, 14}},
		{byMonths, 1, daysInMonth, "Jan 2006", []float64{1, 2, 3, 6}},
		{byMonths, 12, 12 * daysInMonth, "2006", []float64{1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000}},
	}
	return func(yield func([]tick) bool) {
		for _, u := range units {
			for _, count := range u.counts {
				if (hi-lo)/(count*u.inDays) < 20 && !yield(u.ticks(count*u.size, u.layout)) {
					return
				}
			}
		}
	}
}

// roundSteps yields 1, 2, 5, 10, 20... times the power of ten below least, each with the exponent of its first digit.
func roundSteps(least float64) iter.Seq2[float64, int] {
	return func(yield func(float64, int) bool) {
		for power := int(math.Floor(math.Log10(least))); ; power++ {
			for _, multiple := range []float64{1, 2, 5} {
				if !yield(multiple*math.Pow10(power), power) {
					return
				}
			}
		}
	}
}

// formatTick writes a value down to the given power of ten, in one notation for all values up to size.
func formatTick(value float64, power int, size float64) string {
	text := strconv.FormatFloat(value, 'f', max(-power, 0), 64)
	switch {
	case value == 0:
		return "0"
	case size >= 1e6 && power >= 4 || size < 1e-3:
		digits := int(math.Floor(math.Log10(math.Abs(value))+1e-9)) - power
		text = strconv.FormatFloat(value, 'e', max(digits, 0), 64)
		text = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(text)
	}
	return strings.ReplaceAll(text, "-", "−")
}
