package data

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// march5 is 2024-03-05: 54 years with 13 leap days, then 31 + 29 + 4 days.
const march5 = 54*365 + 13 + 64

func datesIn(source Source, order DateOrder, t *testing.T) ([]float64, error) {
	w := Want{Name: "d", Dates: order}
	set, err := source.Read(t.Context(), []Want{w})
	if err != nil {
		return nil, err
	}
	a, err := set.Get(w)
	if err != nil {
		return nil, err
	}
	return a.Numbers, nil
}

func TestSpellingsOfADate(t *testing.T) {
	for hours, texts := range map[float64][]string{
		0: {
			"2024-03-05", "2024/3/5", "2024.03.05", "20240305", "5 Mar 2024", "March 5, 2024", "05-Mar-24", "05MAR2024",
			"Tue, 5th March 2024", "Mar. 5 2024", "2024-03-05 12:00 AM", "2024-03-05T05:30:00+05:30", "5. March 2024",
		},
		14.5: {
			"2024-03-05T14:30", "2024-03-05 14:30:00.000", "2024-03-05t14:30:00z", "2024-03-05 14:30:00 UTC",
			"2024-03-05 09:30:00-05", "2024-03-05T15:30:00+0100", "March 5, 2024 at 2:30 p.m.",
			"5 Mar 2024, 02:30:00 PM",
			"Tue, 05 Mar 2024 14:30:00 GMT", "2024-03-06 00:30 +10:00",
		},
		-4 * 24:  {"2024-03", "2024/03", "03/2024", "Mar 2024", "march 2024"},
		10 * 24:  {"15/03/2024", "3/15/2024", "15.3.2024", "03-15-2024", "3/15/24"},
		184 * 24: {"5 Sept 2024"},
	} {
		for _, text := range texts {
			if got, err := ParseDate(text); err != nil || math.Abs(got-march5-hours/24) > 1e-9 {
				t.Errorf("%s is %v, want %v (%v)", text, got, march5+hours/24, err)
			}
		}
	}
	for _, text := range []string{
		"2023-02-29", "2024-13-01", "05/03/2024", "15/03/24", "5 Mar 55", "Mar-24", "45356", "2024", "2024.10", "14:30",
		"2024-03-05 25:00", "2024-03-05 14:30 EST", "2024-03-05 14:30 PM", "Monday", "",
	} {
		if got, err := ParseDate(text); err == nil {
			t.Errorf("%s is taken as %v", text, got)
		}
	}
}

func TestAColumnOfDatesHasOneOrder(t *testing.T) {
	for _, c := range []struct {
		cells string
		order DateOrder
		want  string // days after march5, or part of the error
	}{
		{"05/03/2024|NA|15/03/2024", AnyOrder, "[0 NaN 10]"},
		{"3/5/2024|2024-03-06|3/15/2024 6:00 AM", AnyOrder, "[0 1 10.25]"},
		{"3/5/24|3/15/24", AnyOrder, "[0 10]"},
		{"03/03/2024|04/04/2024", AnyOrder, "[-2 30]"},
		{"05.03.2024", DayFirst, "[0]"},
		{"03-05-24", MonthFirst, "[0]"},
		{"24-03-05", YearFirst, "[0]"},
		{"03/03/2024|05/03/2024", AnyOrder, `line 3, column "d": "05/03/2024" could be 2024-03-05 or 2024-05-03`},
		{"15/03/24|16/03/24", AnyOrder, `date("dmy") or date("ymd")`},
		{"15/03/2024|03/15/2024", AnyOrder, `"03/15/2024" and "15/03/2024" have the day and the month in different`},
		{"03/15/2024", DayFirst, `"03/15/2024" is not a date in the order "dmy"`},
		{"15/03/55", DayFirst, "write the year with four digits"},
		{"2024-03-05 10:00|2024-03-05 10:00Z", AnyOrder, "has a time zone"},
		{"45356", AnyOrder, "a number could count from any day"},
	} {
		days, err := datesIn(text("d\n"+strings.ReplaceAll(c.cells, "|", "\n")), c.order, t)
		for i := range days {
			days[i] -= march5
		}
		if got := fmt.Sprint(days, err); !strings.Contains(got, c.want) {
			t.Errorf("%s gives %s, want %s", c.cells, got, c.want)
		}
	}
}

func TestDatesInJSONAndGo(t *testing.T) {
	noon := time.Date(2024, 3, 5, 13, 0, 0, 0, time.FixedZone("", 3600))
	type visit struct{ D *time.Time }
	for _, source := range []Source{
		text(`{"d": ["2024-03-05T12:00:00Z", null]}`),
		text(`[{"d": "5 March 2024 12:00"}, {}]`),
		Values("go", map[string]any{"d": []time.Time{noon, {}}}),
		Values("go", map[string]any{"d": []float64{march5 + 0.5, math.NaN()}}),
		Struct("go", []visit{{&noon}, {}}),
	} {
		days, err := datesIn(source, AnyOrder, t)
		if err != nil || len(days) != 2 || days[0] != march5+0.5 || !math.IsNaN(days[1]) {
			t.Errorf("got %v (%v)", days, err)
		}
	}
	if days, err := datesIn(text(`{"d": [1709596800000]}`), AnyOrder, t); err == nil {
		t.Errorf("milliseconds are taken as %v", days)
	}
}

func TestFormattedDatesReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		days := rapid.Float64Range(-700_000, 2_900_000).Draw(t, "days")
		text, _ := FormatDate(days)
		const nanosecond = 1e-9 / secondsPerDay
		if got, err := ParseDate(text); err != nil || math.Abs(got-days) > nanosecond {
			t.Fatalf("%s is %v (%v)", text, got, err)
		}
	})
	if text, _ := FormatDate(march5 + 1.0/3); text != "2024-03-05T08:00:00" {
		t.Errorf("got %s", text)
	}
}

func TestOrderOfLabels(t *testing.T) {
	for _, list := range []string{
		"-1|2|10", "Day 1|Day 2|day 10", "Day -7|Day -1|Day 0", "plot-2|plot-3|plot-10", "0.25 mg|0.5 mg|10 mg",
		"0,25 mg|0,5 mg|10 mg", "0-9|10-19|100-109", "2023 Q4|2024 Q1|2024 Q2", "9:00|9:30|10:00", "A2-x1|A10-x1",
		"31/12/2023|01/01/2024|02/01/2024", "12/31/2023|1/2/2024", "Dec 2023|Jan 2024|Feb 2024",
	} {
		want := strings.Split(list, "|")
		backward := slices.Clone(want)
		slices.Reverse(backward)
		if got, ordered := SortLabels(backward); !ordered || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", list, got, ordered)
		}
	}
	for _, list := range []string{
		"high|low|medium", "Day 1|Day 2|end", "1 g|5 mg|50 mg", "Q1 2024|Q2 2024|Q4 2023", "Day 01|Day 1|Day 2",
		"01/02/2024|01/03/2024|01/04/2024", "v1.10|v1.8|v1.9", "1,000 mg|2,000 mg|500 mg", "A1|A2|B1",
	} {
		want := strings.Split(list, "|")
		if got, ordered := SortLabels(want); ordered || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", list, got, ordered)
		}
	}
}

func TestGroupsKeepTheOrderAndThePlacesOfTheWhole(t *testing.T) {
	day := Want{Name: "day", Labels: true}
	source := Values("go", map[string]any{
		"g":   []string{"site 10", "site 9", "site 9"},
		"day": []string{"13/01/2024", "01/02/2024", "02/01/2024"},
	})
	groups, err := Split(t.Context(), []Source{source}, []Want{day}, nil, "g")
	if err != nil || groups[0].Label != "site 9" {
		t.Fatalf("got %v (%v)", groups, err)
	}
	_, a := mustGet(t, groups[0].Sources[0], day)
	expect(t, fmt.Sprint(a.Labels, a.Ordered, a.Place(0)), `[02/01/2024 01/02/2024] truego, "day"[2]`)
}
