package formats

import (
	"math"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"

	"github.com/mcl-lang/mcl/internal/data"
)

// A timeFormat says what a cell's number, which then counts days, stands for.
type timeFormat int

const (
	notTime timeFormat = iota
	calendarDate
	timeOfDay
	timeSpan
)

// timeFormats returns the format of each style of cells.
func timeFormats(file *excelize.File) []timeFormat {
	styles := file.Styles
	if styles.CellXfs == nil {
		return nil
	}
	custom := map[int]timeFormat{}
	if styles.NumFmts != nil {
		for _, format := range styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = parseTimeFormat(format.FormatCode)
		}
	}
	formats := make([]timeFormat, len(styles.CellXfs.Xf))
	for i, style := range styles.CellXfs.Xf {
		if style.NumFmtID == nil {
			continue
		}
		format, defined := custom[*style.NumFmtID]
		if !defined {
			format = builtInTimeFormat(*style.NumFmtID)
		}
		formats[i] = format
	}
	return formats
}

// builtInTimeFormat follows ECMA-376, part 1, 18.8.30, with its East Asian and Thai formats.
func builtInTimeFormat(id int) timeFormat {
	within := func(first, last int) bool { return first <= id && id <= last }
	switch {
	case id == 46 || id == 79:
		return timeSpan
	case within(18, 21) || within(32, 33) || within(45, 47) || within(75, 76) || within(78, 80):
		return timeOfDay
	case within(14, 22) || within(27, 36) || within(50, 58) || within(71, 81):
		return calendarDate
	}
	return notTime
}

func parseTimeFormat(code string) timeFormat {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 {
		return notTime
	}
	letters := ""
	for _, token := range sections[0].Items {
		switch token.TType {
		case nfp.TokenTypeElapsedDateTimes:
			return timeSpan
		case nfp.TokenTypeDateTimes:
			letters += strings.ToLower(token.TValue)
		}
	}
	switch {
	case strings.ContainsAny(letters, "hs") && !strings.ContainsAny(letters, "yd"):
		return timeOfDay
	case strings.ContainsAny(letters, "ymd"):
		return calendarDate
	}
	return notTime
}

// cell gives a number of days as text, to the millisecond, which is all that a spreadsheet keeps.
func (f timeFormat) cell(days float64, from1904 bool) (c data.Cell) {
	const (
		daysTo10000  = 2958466
		longestSpan  = 100_000 // days that a time.Duration holds
		leapDay1900  = 60      // which never was, but which Excel counts
		millisPerDay = 1000 * secondsPerDay
	)
	millis, epoch := int64(math.Round(days*millisPerDay)), time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case !(days >= 0 && days < daysTo10000) || f == timeSpan && days > longestSpan:
		return faulty("%g is formatted as a date or a time, but is none; format it as a number or as text", days)
	case f == timeSpan || days < 1 && (f == timeOfDay || !from1904):
		setClock(&c, time.Duration(millis)*time.Millisecond)
		return c
	case from1904:
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case days < leapDay1900:
		epoch = epoch.AddDate(0, 0, 1)
	case days < leapDay1900+1:
		return faulty("there was no 29 February 1900; correct the date, or format it as a number")
	}
	setMoment(&c, time.UnixMilli(epoch.UnixMilli()+millis), "")
	return c
}
