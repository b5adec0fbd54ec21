package data

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A DateOrder says in which order a date such as 01/02/03 has its day, month and year.
type DateOrder string

// The orders. A date that starts with a year of four digits, or that names its month, is read under any of them.
const (
	AnyOrder   DateOrder = "any" // whichever the dates themselves show
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

var dateOrders = [...]DateOrder{DayFirst, MonthFirst, YearFirst}

const secondsPerDay = 24 * 60 * 60

// daysOf counts from 1970-01-01 UTC.
func daysOf(t time.Time) float64 {
	midnight := t.Truncate(24 * time.Hour)
	return float64(midnight.Unix()/secondsPerDay) + float64(t.Sub(midnight))/float64(24*time.Hour)
}

// inCalendar reports whether a number of days falls in a year of four digits.
func inCalendar(days float64) bool {
	return days >= daysOf(time.Time{}) && days < daysOf(time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC))
}

// FormatDate writes days since 1970-01-01 as ISO 8601 does, with no more of the time of day than it takes to read
// them back. It reports whether they fall in the years 1 to 9999.
func FormatDate(days float64) (text string, ok bool) {
	if !inCalendar(days) {
		return "", false
	}
	whole := math.Floor(days)
	midnight := time.Unix(int64(whole)*secondsPerDay, 0).UTC()
	if days == whole {
		return midnight.Format(time.DateOnly), true
	}
	moment := midnight.Add(time.Duration(math.Round((days - whole) * float64(24*time.Hour))))
	for _, unit := range []time.Duration{time.Second, time.Millisecond, time.Microsecond} {
		if daysOf(moment.Round(unit)) == days {
			moment = moment.Round(unit)
			break
		}
	}
	return moment.Format("2006-01-02T15:04:05.999999999"), true
}

// ParseDate returns the days since 1970-01-01 of a date that can be read in only one way.
func ParseDate(text string) (float64, error) {
	date, err := parseDate(text)
	if err != nil {
		return 0, fmt.Errorf("%s %w", excerpt(text), err)
	}
	readings := slices.Compact(slices.DeleteFunc(date.days[:], math.IsNaN))
	if len(readings) > 1 {
		return 0, fmt.Errorf("%s does not show which is the day and which the month", excerpt(text))
	}
	return readings[0], nil
}

// A writtenDate is all that one text can mean.
type writtenDate struct {
	days         [len(dateOrders)]float64 // under each order, or NaN if that makes no date of it
	timed, zoned bool
}

// The faults of a date complete a sentence that starts with its text.
var (
	errNoDate  = errors.New("is not a date")
	errCentury = errors.New("does not show its century")
	errClock   = errors.New("has a time of day or a zone that cannot be read")
)

var (
	clockPattern   = regexp.MustCompile(`^(.*?\d)(?:T|,? +(?:AT +)?|[_:])(\d\d?(?::\d\d| ?[AP]\.?M).*)$`)
	weekdayPattern = regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*[.,]* +`)
	ordinalPattern = regexp.MustCompile(`(\d)(?:ST|ND|RD|TH)\b`)
	zonePattern    = regexp.MustCompile(`(?:Z|UTC|GMT)$|(?:UTC|GMT)?([+-]\d\d):?(\d\d)?$`)
)

// parseDate cuts a text into a day and a time, and brings each into a form that package time has a layout for.
func parseDate(text string) (writtenDate, error) {
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil { // the usual forms, many times faster
			days := daysOf(t)
			return writtenDate{[...]float64{days, days, days}, layout != time.DateOnly, layout == time.RFC3339}, nil
		}
	}
	const longest = 64
	if len(text) > longest || !strings.ContainsAny(text, "0123456789") {
		return writtenDate{}, errNoDate
	}
	var date writtenDate
	day, clock := strings.ToUpper(text), ""
	if parts := clockPattern.FindStringSubmatch(day); parts != nil {
		day, clock, date.timed = parts[1], parts[2], true
	}
	sinceMidnight, zoned, clockFault := parseClock(clock)
	date.zoned = zoned
	fields, fault := dayFields(day), errNoDate
	for i, order := range dateOrders {
		midnight, err := parseDay(fields, order)
		switch {
		case err == nil:
			date.days[i] = daysOf(midnight.Add(sinceMidnight))
			fault = clockFault
		case errors.Is(err, errCentury):
			return date, err
		default:
			date.days[i] = math.NaN()
		}
	}
	return date, fault
}

// dayFields returns the numbers and the name of the month in a day that is written in capitals.
func dayFields(day string) []string {
	if _, isNumber := parseNumber([]byte(day), '.'); isNumber {
		return []string{day} // 2024.10 is no month
	}
	day = ordinalPattern.ReplaceAllString(weekdayPattern.ReplaceAllString(day, ""), "$1")
	fields := strings.FieldsFunc(day, func(r rune) bool { return strings.ContainsRune(" ,./-", r) })
	if i := slices.Index(fields, "SEPT"); i >= 0 {
		fields[i] = "SEP"
	}
	return fields
}

// parseDay reads the fields of a day under one order.
func parseDay(fields []string, order DateOrder) (time.Time, error) {
	layouts := []string{
		"2006 1 2", "2006 Jan 2", "2006 January 2", "20060102", "02Jan2006",
		"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006",
		"2006 1", "2006 Jan", "2006 January", "1 2006", "Jan 2006", "January 2006",
	}
	shortYears := []string{"2 Jan 06", "2 January 06", "Jan 2 06", "January 2 06"}
	switch order {
	case DayFirst:
		layouts, shortYears = append(layouts, "2 1 2006"), append(shortYears, "2 1 06")
	case MonthFirst:
		layouts, shortYears = append(layouts, "1 2 2006"), append(shortYears, "1 2 06")
	default:
		shortYears = append(shortYears, "06 1 2")
	}
	text := strings.Join(fields, " ")
	for _, layout := range slices.Concat(layouts, shortYears) {
		if strings.Count(layout, " ") != len(fields)-1 {
			continue
		}
		t, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		// Package time puts 40 to 68 in this century, where a birth in the last is as likely.
		if t.Year() >= 2040 && slices.Contains(shortYears, layout) {
			return t, errCentury
		}
		return t, nil
	}
	return time.Time{}, errNoDate
}

// parseClock returns the time since midnight in UTC of a time of day that is written in capitals, or is empty.
func parseClock(clock string) (sinceMidnight time.Duration, zoned bool, err error) {
	if clock == "" {
		return 0, false, nil
	}
	clock = strings.NewReplacer(" ", "", "A.M.", "AM", "P.M.", "PM").Replace(clock)
	offset := "+0000"
	if zone := zonePattern.FindStringSubmatch(clock); zone != nil {
		clock, zoned = strings.TrimSuffix(clock, zone[0]), true
		if zone[1] != "" {
			offset = (zone[1] + zone[2] + "00")[:len(offset)]
		}
	}
	for _, layout := range []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM", "3PM"} {
		if t, err := time.Parse(layout+"-0700", clock+offset); err == nil {
			return t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), zoned, nil
		}
	}
	return 0, false, errClock
}
