//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A folder is where a test runs mcl.
type folder struct {
	t   *testing.T
	dir string
}

const meanModel = `data "y.csv" { y: real[N] }
prior { mu ~ normal(0, 10) }
likelihood { y ~ normal(mu, 1) }
`

func newFolder(t *testing.T) folder {
	t.Parallel()
	f := folder{t, t.TempDir()}
	f.write("m.mcl", meanModel)
	f.write("y.csv", "g,y\na,1\nb,2\nc,4\na,2\nb,3\nc,5\n")
	return f
}

func (f folder) write(name, text string) {
	f.t.Helper()
	must(f.t, os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o600))
}

// files returns the content of each file but the model and its data.
func (f folder) files() map[string]string {
	entries, err := os.ReadDir(f.dir)
	must(f.t, err)
	files := map[string]string{}
	for _, entry := range entries {
		if name := entry.Name(); name != "m.mcl" && name != "y.csv" {
			text, err := os.ReadFile(filepath.Join(f.dir, name))
			must(f.t, err)
			files[name] = string(text)
		}
	}
	return files
}

// restore makes the folder hold those files again.
func (f folder) restore(files map[string]string) {
	for name := range f.files() {
		must(f.t, os.Remove(filepath.Join(f.dir, name)))
	}
	for name, text := range files {
		f.write(name, text)
	}
}

func (f folder) expectFiles(names ...string) {
	f.t.Helper()
	if got := slices.Sorted(maps.Keys(f.files())); !slices.Equal(got, names) {
		f.t.Fatalf("the folder has %q, want %q", got, names)
	}
}

// command runs a line of sh in which mcl is a word, so that the process is mcl's own.
func (f folder) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(f.t.Context(), "sh", "-c", strings.Replace(line, "mcl ", "exec mcl ", 1))
	cmd.Dir = f.dir
	return cmd
}

// run runs a line, which must end with one of the statuses and say the text.
func (f folder) run(line, text string, statuses ...int) {
	f.t.Helper()
	said, err := f.command(line).CombinedOutput()
	if !slices.Contains(statuses, exitStatus(err)) || !strings.Contains(string(said), text) {
		f.t.Fatalf("%s: want status %d and %q, got %v after\n%s", line, statuses, text, err, said)
	}
}

// A stoppedRun is a process that waits after a step on the disk.
type stoppedRun struct {
	*exec.Cmd
	t    *testing.T
	gate io.Closer
	said *bytes.Buffer
}

// stop starts a line and returns once it has made n steps of a kind.
func (f folder) stop(line, step string, n int) *stoppedRun {
	f.t.Helper()
	r := f.tryStop(line, step, n)
	if r == nil {
		f.t.Fatalf("%s: it has ended before step %d of the kind %q", line, n, step)
	}
	return r
}

// tryStop is stop, but returns nil if the process ends with fewer steps.
func (f folder) tryStop(line, step string, n int) *stoppedRun {
	f.t.Helper()
	r := &stoppedRun{Cmd: f.command(line), t: f.t, said: &bytes.Buffer{}}
	steps, reporter, err := os.Pipe()
	must(f.t, err)
	defer closeInput(steps)
	r.gate, err = r.StdinPipe()
	must(f.t, err)
	r.Env = append(os.Environ(), fmt.Sprint(stopVariable, "=", step, " ", n))
	r.ExtraFiles, r.Stderr = []*os.File{reporter}, r.said
	must(f.t, r.Start())
	must(f.t, reporter.Close())
	_, err = bufio.NewReader(steps).ReadString('\n')
	if err != nil {
		_ = r.Wait()
		return nil
	}
	return r
}

func (r *stoppedRun) kill() {
	must(r.t, r.Process.Kill())
	_ = r.Wait()
}

// finish sends the signals and lets the process go on. It must end with the status, and say the text.
func (r *stoppedRun) finish(status int, text string, signals ...os.Signal) {
	r.t.Helper()
	for _, signal := range signals {
		must(r.t, r.Process.Signal(signal))
	}
	must(r.t, r.gate.Close())
	if err := r.Wait(); exitStatus(err) != status || !strings.Contains(r.said.String(), text) {
		r.t.Fatalf("want status %d and %q, got %v after\n%s", status, text, err, r.said)
	}
}
