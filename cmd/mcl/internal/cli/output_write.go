package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/cmd/mcl/internal/formats"
)

// write fills the file with a finished result by calling content, whose writer has no buffer.
func (o *output) write(content func(io.Writer) error) error { return o.writeAs(finished, content) }

// writeAs is write for a result that may be a fragment, which content must then mark as one.
func (o *output) writeAs(state completeness, content func(io.Writer) error) error {
	var err error
	switch {
	case o == nil:
		return nil
	case o.path == "":
		err = o.failure(o.writeDirectly(o.encoded(content)))
	default:
		err = writeTogether([]*output{o}, state, func(w io.Writer, _ int) error { return content(w) })
	}
	if errors.Is(err, formats.ErrTooWide) {
		return o.writeAside(state, content, err)
	}
	return err
}

// writeAside saves a table that its format has no room for, which is known only once the work is done.
func (o *output) writeAside(state completeness, content func(io.Writer) error, refusal error) error {
	aside, err := o.console.newOutput(o.name+".csv.gz", o.inputs...)
	if err == nil {
		err = aside.writeAs(state, content)
	}
	if err != nil {
		return errors.Join(refusal, err)
	}
	return fmt.Errorf("%w; the table is in %s instead", refusal, aside.name)
}

// encoded returns content in the format that the output's name asks for.
func (o *output) encoded(content func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error { return formats.Write(w, o.name, o.kinds, content) }
}

// withKinds notes the columns of the output's table that are not numbers, and returns the output.
func (o *output) withKinds(kinds formats.ColumnKinds) *output {
	if o != nil {
		o.kinds = kinds
	}
	return o
}

// writeDirectly writes a stream, a pipe or a device.
func (o *output) writeDirectly(content func(io.Writer) error) error {
	if o.stream != nil {
		return content(o.stream)
	}
	file, err := os.OpenFile(o.name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(content(file), file.Close())
}

// writeTogether writes regular files that make up one result. It replaces none until all are written.
func writeTogether(files []*output, state completeness, content func(w io.Writer, i int) error) error {
	c, paths := files[0].console, make([]string, len(files))
	for i, o := range files {
		paths[i] = o.path
	}
	paths, obsolete := placeResult(paths, state)
	var replacements []replacement
	discardAll := func() {
		for _, r := range replacements {
			c.disk.discard(r.temporary)
		}
	}
	for i, path := range paths {
		r, err := c.disk.prepare(path, files[i].encoded(func(w io.Writer) error { return content(w, i) }))
		if err != nil {
			discardAll()
			return files[i].failure(err)
		}
		replacements = append(replacements, r)
	}
	if len(paths) > 1 && slices.ContainsFunc(paths, exists) {
		guard, err := prepareGuard(c.disk, replacements)
		if err != nil {
			discardAll()
			return files[0].failure(err)
		}
		replacements, obsolete = slices.Insert(replacements, 0, guard), append(obsolete, guard.path)
	}
	if err := c.disk.commit(replacements, obsolete...); err != nil {
		return files[0].failure(err)
	}
	if paths[0] != files[0].path {
		c.note(fmt.Sprintf("%s is left as it is, and what this run has so far is in %s", files[0].name, paths[0]))
	}
	return nil
}

// prepareGuard writes a file that stands among several while they are replaced, which no system can do in one step.
// It matches any pattern that they do, and is no table, so whoever reads them after a kill gets an error, not two runs.
func prepareGuard(d *disk, replacements []replacement) (replacement, error) {
	stem, ending := splitEnding(replacements[0].path)
	text := "mcl was killed while it replaced these files, so they come from two runs.\n" +
		"Run it again, or rename those of the following that still exist and then delete this file.\n"
	for _, r := range replacements {
		text += fmt.Sprintf("%s -> %s\n", filepath.Base(r.temporary), filepath.Base(r.path))
	}
	return d.prepare(stem+"_unfinished"+ending, writeString(text))
}

// splitEnding splits a file's name before the ending that gives its format, such as .csv or .csv.gz.
func splitEnding(name string) (stem, ending string) {
	stem = strings.TrimSuffix(name, filepath.Ext(name))
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	}
	return stem, name[len(stem):]
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func writeString(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// writeText replaces a file, unless it is one of the inputs. It leaves the console as it was.
func (c console) writeText(name, text string, inputs ...string) error {
	out, err := c.newOutput(name, inputs...)
	if err != nil {
		return err
	}
	return out.write(writeString(text))
}
