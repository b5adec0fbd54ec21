package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A dateReader reads the dates of one column, which share one order of day, month and year.
type dateReader struct {
	stated DateOrder
	// ruledOut has, for each order, the first text that it makes no date of.
	ruledOut [len(dateOrders)]string
	open     []openDate
	// examples has the first text, with its element, on which each pair of orders disagrees.
	examples     map[[2]int]openExample
	zoned, local string // the first time of day with a zone, and the first without
}

// An openDate is an element whose value depends on the order.
type openDate struct {
	element int
	days    [len(dateOrders)]float64
}

type openExample struct {
	openDate
	text string
}

func newDateReader(stated DateOrder) *dateReader {
	return &dateReader{stated: stated, examples: map[[2]int]openExample{}}
}

// possible lists the orders that the dates so far allow.
func (r *dateReader) possible() (orders []int) {
	for i, order := range dateOrders {
		if r.ruledOut[i] == "" && (r.stated == AnyOrder || r.stated == order) {
			orders = append(orders, i)
		}
	}
	return orders
}

// read returns the days of an element. They may yet be changed by settle.
func (r *dateReader) read(text string, element int) (float64, error) {
	date, err := parseDate(text)
	if err != nil {
		return 0, fmt.Errorf("%s %w; %s", excerpt(text), err, dateAdvice(text, err))
	}
	if err := r.noteZone(text, date); err != nil {
		return 0, err
	}
	if slices.Min(date.days[:]) == slices.Max(date.days[:]) {
		return date.days[0], nil
	}
	earlier := r.ruledOut
	for i, days := range date.days {
		if math.IsNaN(days) && r.ruledOut[i] == "" {
			r.ruledOut[i] = text
		}
	}
	orders := r.possible()
	if orders == nil && r.stated != AnyOrder {
		return 0, fmt.Errorf("%s is not a date in the order %q that the model states; correct the one or the other",
			excerpt(text), r.stated)
	}
	if orders == nil {
		own := slices.IndexFunc(date.days[:], func(days float64) bool { return !math.IsNaN(days) })
		return 0, fmt.Errorf("%s and %s have the day and the month in different orders; write all dates one way",
			excerpt(text), excerpt(earlier[own]))
	}
	if len(orders) > 1 {
		r.keepOpen(openExample{openDate{element, date.days}, text}, orders)
	}
	return date.days[orders[0]], nil
}

func (r *dateReader) keepOpen(date openExample, orders []int) {
	r.open = append(r.open, date.openDate)
	for i, a := range orders {
		for _, b := range orders[i+1:] {
			if _, seen := r.examples[[2]int{a, b}]; !seen && date.days[a] != date.days[b] {
				r.examples[[2]int{a, b}] = date
			}
		}
	}
}

// noteZone refuses times with and without a zone in one column, as the others need not be in UTC.
func (r *dateReader) noteZone(text string, date writtenDate) error {
	switch {
	case date.zoned && r.zoned == "":
		r.zoned = text
	case date.timed && !date.zoned && r.local == "":
		r.local = text
	}
	if r.zoned != "" && r.local != "" {
		return fmt.Errorf("%s has a time zone and %s has none; give every time a zone, or none",
			excerpt(r.zoned), excerpt(r.local))
	}
	return nil
}

// settle gives the open elements of values their days. If the column does not show its order, it returns
// an element that depends on it.
func (r *dateReader) settle(values []float64) (element int, err error) {
	orders := r.possible()
	for _, other := range orders[1:] {
		if example, differ := r.examples[[2]int{orders[0], other}]; differ {
			one, _ := FormatDate(example.days[orders[0]])
			another, _ := FormatDate(example.days[other])
			return example.element, fmt.Errorf("%s could be %s or %s, and no date in the column shows which part "+
				"is the day and which the month; state the order in the type, as date(%q) or date(%q)",
				excerpt(example.text), one, another, dateOrders[orders[0]], dateOrders[other])
		}
	}
	for _, date := range r.open {
		values[date.element] = date.days[orders[0]]
	}
	return 0, nil
}

func dateAdvice(text string, fault error) string {
	switch {
	case errors.Is(fault, errCentury):
		return "write the year with four digits"
	case errors.Is(fault, errClock):
		return "write it as 14:30:00 or 2:30 PM, and a zone as Z or +01:00"
	case isNumber([]byte(text)):
		return "a number could count from any day: save the column as dates like 2024-01-31, or declare it real"
	case strings.HasPrefix(text, "##"):
		return "widen the spreadsheet's column, and save it again"
	}
	return "write it like 2024-01-31, or write NA if it is missing"
}

// addDate adds an element of a column of dates.
func (c *column) addDate(raw []byte) {
	text := strings.TrimSpace(string(raw))
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		text = trimmed(text) // which is slow
	}
	if isMissingNumber(text) || text == "NaT" {
		c.store(math.NaN())
		return
	}
	days, err := c.dates.read(text, c.len())
	if err != nil {
		c.fail(c.len(), "%v", err)
	}
	c.store(days)
}
