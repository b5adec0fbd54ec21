package cli

import (
	"fmt"
	"strings"
	"time"
)

// A progressBar redraws one line of a terminal. Anywhere else it shows nothing.
type progressBar struct {
	c     *console
	due   time.Time // of the next drawing, so that a short run shows no bar at all
	drawn bool
}

const redrawEvery = 100 * time.Millisecond

func (c *console) newProgressBar(quiet bool) *progressBar {
	if quiet || !c.terminal {
		return &progressBar{}
	}
	return &progressBar{c: c, due: time.Now().Add(redrawEvery)}
}

// show says that done steps are made out of total, which is 0 if it is not known.
func (b *progressBar) show(stage string, done, total int) {
	if b.c == nil || time.Now().Before(b.due) {
		return
	}
	b.due, b.drawn = time.Now().Add(redrawEvery), true
	line := fmt.Sprint(stage, " ", done)
	if total > 0 {
		const width = 24
		filled := min(width*done/total, width)
		line = fmt.Sprintf("%s [%-*s] %d/%d", stage, width, strings.Repeat("=", filled), done, total)
	}
	b.draw(line)
}

// clear removes the bar.
func (b *progressBar) clear() {
	if b.drawn {
		b.draw("")
	}
}

func (b *progressBar) draw(line string) { _, _ = b.c.stderr.WriteString("\r" + line + "\x1b[K") }
