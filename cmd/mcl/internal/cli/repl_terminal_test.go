//go:build linux || darwin

package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/mcl-lang/mcl/lang"
)

// A user sits at a pseudo-terminal, and waits for what it shows before typing on.
type user struct {
	t           *testing.T
	screen, tty *os.File
	modes       *term.State // that the terminal began with
	unread      []byte
}

const gaveUp = "<no reply>"

func newUser(t *testing.T) *user {
	screen, tty, err := pty.Open()
	if err != nil {
		t.Skip("there is no pseudo-terminal: ", err)
	}
	t.Cleanup(func() { closeInput(screen); closeInput(tty) })
	if err := pty.Setsize(screen, &pty.Winsize{Rows: 100, Cols: 120}); err != nil {
		t.Fatal(err)
	}
	u := &user{t: t, screen: screen, tty: tty}
	u.modes = u.currentModes()
	if deadline, ok := t.Deadline(); ok { // a reply that never comes is reported before go test gives up
		timer := time.AfterFunc(time.Until(deadline)*9/10, func() { _, _ = tty.WriteString(gaveUp) })
		t.Cleanup(func() { timer.Stop() })
	}
	return u
}

func (u *user) currentModes() *term.State {
	modes, err := term.GetState(int(u.screen.Fd()))
	if err != nil {
		u.t.Fatal(err)
	}
	return modes
}

func (u *user) wantModesRestored() {
	u.t.Helper()
	if now := u.currentModes(); !reflect.DeepEqual(now, u.modes) {
		u.t.Errorf("the terminal's modes are %+v, and were %+v", now, u.modes)
	}
}

// start runs the REPL as a process, for which this is the controlling terminal.
func (u *user) start(dir, terminalType string) *exec.Cmd {
	command := exec.CommandContext(u.t.Context(), "mcl", "repl")
	command.Dir, command.Stdin, command.Stdout, command.Stderr = dir, u.tty, u.tty, u.tty
	command.Env = append(os.Environ(), "MCL_HISTORY=history", "NO_COLOR=1", "TERM="+terminalType)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := command.Start(); err != nil {
		u.t.Fatal(err)
	}
	return command
}

// await reads the output up to the end of a match.
func (u *user) await(pattern string) {
	u.t.Helper()
	const longestMatch = 1000
	wanted, buffer := regexp.MustCompile("(?s)"+pattern), make([]byte, 1<<16)
	for {
		if match := wanted.FindIndex(u.unread); match != nil {
			u.unread = u.unread[match[1]:]
			return
		}
		n, err := u.screen.Read(buffer)
		if err != nil || strings.Contains(string(buffer[:n]), gaveUp) {
			u.t.Fatalf("there is no match for %s in %q (%v)", pattern, u.unread, err)
		}
		u.unread = append(u.unread[max(0, len(u.unread)-longestMatch):], buffer[:n]...)
	}
}

// press types keys, and awaits the reply. A long text is echoed while it is still being typed.
func (u *user) press(keys, reply string) {
	u.t.Helper()
	typed := make(chan error, 1)
	go func() {
		_, err := u.screen.WriteString(keys)
		typed <- err
	}()
	u.await(reply)
	if err := <-typed; err != nil {
		u.t.Fatal(err)
	}
}

const (
	keyUp, keyLeft = "\x1b[A", "\x1b[D"
	keyCtrlC       = "\x03"
	keyCtrlD       = "\x04"
	keyCtrlU       = "\x15"
	pasteModeOff   = `\x1b\[\?2004l`
	// endlessRun has draws to keep from the moment that it shows their number.
	endlessRun, hasDraws = "sample --method nuts --thin 100 --draws 100000\r", `sampling[^\r\n]* [1-9]\d+`
)

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func TestASessionOnATerminal(t *testing.T) {
	u, dir := newUser(t), t.TempDir()
	session := u.start(dir, "xterm")
	u.await(`mcl> `)
	u.press("sqr\t(16)\r", `4\r\n.*mcl> `)
	u.press(keyUp+" + 1\r", `5\r\n.*mcl> `)
	u.press("1000"+keyLeft+keyLeft+" + 7\r", `710\r\n.*mcl> `)
	u.press("half\t\t", `half_cauchy  half_normal.*mcl> half_`)
	u.press(keyCtrlC, `\n.*mcl> `)
	u.press("loa\t hi\t", `load history`)
	u.press(keyCtrlU+"[1,\r", `\.\.\.> `)
	u.press(keyCtrlC, `mcl> `)
	u.press(pasted("y = [1, 2]\rprior {\r\tmu ~ normal(0, 1)\r}\ry ~ normal(mu, 1)\r"), `likelihood block.*mcl> `)
	u.press(strings.Replace(endlessRun, "--method", "--meth\t", 1), hasDraws)
	u.press(keyCtrlC, `interrupted.*mcl> `)
	u.press("mu < 100\r", `P\(mu < 100\) = 1 in all \d+ draws.*mcl> `)
	u.press(keyCtrlD, pasteModeOff)
	if err := session.Wait(); err != nil {
		t.Fatal(err)
	}
	u.wantModesRestored()

	u = newUser(t)
	session = u.start(dir, "xterm")
	u.await(`mcl> `)
	u.press(keyUp, `mu < 100`)
	u.press(keyCtrlU+keyCtrlD, pasteModeOff)
	if err := session.Wait(); err != nil {
		t.Fatal(err)
	}
}

// lineOf returns a line of so many bytes. Its value is 42 only if it is read to its end.
func lineOf(bytes int) string { return "20 + " + strings.Repeat(" ", bytes-7) + "22" }

func TestNoLineIsCutOnATerminal(t *testing.T) {
	const answer, refusal = `[\nl]42\r\n`, `longer than the limit of 1048576 bytes`
	for _, terminalType := range []string{"xterm", "dumb"} {
		u := newUser(t)
		session := u.start(t.TempDir(), terminalType)
		u.press("100 + 11\n", `111\r\n`)
		u.press(lineOf(4097)+"\r", answer)
		u.press(lineOf(lang.MaxSourceSize)+"\r", answer)
		u.press(lineOf(lang.MaxSourceSize+1)+"\r", refusal)
		u.press("wrong"+keyCtrlU+"σ = 40; σ + 2é\x7f\r", answer)
		// The second line arrives while the first one runs.
		u.press("x = sum(sqrt(1:1e6))\r"+lineOf(50_000)+"\r", answer)
		if terminalType != "dumb" {
			u.press(pasted("x = sum(sqrt(1:1e6))\r"+lineOf(50_000))+" + 100\r", `142\r\n`)
		}
		u.press(keyCtrlD, ``)
		if _, failed := errors.AsType[*exec.ExitError](session.Wait()); failed != (terminalType == "dumb") {
			t.Errorf("with TERM=%s the session ends with %v", terminalType, session.ProcessState)
		}
		u.wantModesRestored()
	}
}

func TestAScriptGoesOnAfterALineThatIsTooLong(t *testing.T) {
	session := exec.Command("mcl", "repl")
	session.Stdin = strings.NewReader(fmt.Sprintf("%s\r\n%s\n7", lineOf(lang.MaxSourceSize), lineOf(5<<20)))
	output, err := session.CombinedOutput()
	if !regexp.MustCompile(`^42\n.*longer than the limit.*\n7\n$`).Match(output) || exitStatus(err) != statusError {
		t.Errorf("got %v after %.500s", err, output)
	}
}

func TestATerminationEndsASessionAndRestoresTheTerminal(t *testing.T) {
	for _, c := range []struct {
		name, terminalType, keys, reply, ending string
	}{
		{"at the prompt", "xterm", "1 + ", `1 \+ `, pasteModeOff + `.*interrupted`},
		{"in a command", "xterm", endlessRun, hasDraws, `interrupted`},
		{"in a script", "dumb", "1 + ", `1 \+ `, `interrupted`},
	} {
		for _, signal := range terminations() {
			t.Run(c.name+"/"+signal.String(), func(t *testing.T) {
				u, dir := newUser(t), t.TempDir()
				session := u.start(dir, c.terminalType)
				u.press("mu ~ normal(0, 1)\n", `prior block`)
				u.press(c.keys, c.reply)
				if err := session.Process.Signal(signal); err != nil {
					t.Fatal(err)
				}
				u.await(c.ending)
				if status := exitStatus(session.Wait()); status != (stopSignal{signal}).status() {
					t.Errorf("the status is %d", status)
				}
				u.wantModesRestored()
				history, err := os.ReadFile(filepath.Join(dir, "history"))
				if c.terminalType != "dumb" && !strings.HasPrefix(string(history), "mu ~ normal(0, 1)\n") {
					t.Errorf("the history is %q, %v", history, err)
				}
			})
		}
	}
}
