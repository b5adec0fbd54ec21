package stdlib

import "github.com/mcl-lang/mcl/ad"

func dateGroups() []group { return []group{{"Dates", dateEntries, Elementwise}} }

func dateEntries() []Entry {
	const help = "The days since 1970-01-01 of a date in quotes, with a fraction for the time of day: " +
		"the number that data of the type date has for it."
	misuse := func(c *call) (ad.Value, error) {
		return ad.Value{}, c.unfit("text", `be in quotes, as in date("2024-01-31")`)
	}
	entry := arrayEntry("date", `date("2024-03-01") - date("2024-02-01")`, help, misuse, Param{Name: "text"})
	return []Entry{entry.with(Traits{Reads: DateText})}
}
