package formats

import (
	"fmt"
	"strings"
	"time"

	"github.com/mcl-lang/mcl/internal/data"
)

const secondsPerDay = 24 * 60 * 60

// setMoment writes a moment as ISO 8601 does, followed by its zone. Midnight without a zone is just the date.
func setMoment(c *data.Cell, moment time.Time, zone string) {
	layout := "2006-01-02T15:04:05.999999999"
	if zone == "" && moment.Unix()%secondsPerDay == 0 && moment.Nanosecond() == 0 {
		layout = time.DateOnly
	}
	c.Kind, c.Text = data.Text, append(moment.UTC().AppendFormat(c.Text[:0], layout), zone...)
}

// setClock writes a time of day, or a span that may pass 24 hours, as hh:mm:ss.
func setClock(c *data.Cell, span time.Duration) {
	c.Kind = data.Text
	c.Text = fmt.Appendf(c.Text[:0], "%02d:%02d:%02d", span/time.Hour, span/time.Minute%60, span/time.Second%60)
	if fraction := span % time.Second; fraction != 0 {
		c.Text = append(c.Text, strings.TrimRight(fmt.Sprintf(".%09d", fraction), "0")...)
	}
}
