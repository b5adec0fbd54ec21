// Package repl is the interactive prompt: a calculator, a model that is built piece by piece, and
// expressions over its draws. It decides where each line belongs, and package mcl evaluates it.
package repl

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/lang"
)

// A Host gives the REPL what the mcl command has: its output, its files and its commands.
type Host interface {
	Print(result string) error
	Note(text string)
	Report(err error)
	Literal(mcl.Array) string
	ReadFile(name string) (string, error)
	// Bounded does the work of one entry within the limit on memory.
	Bounded(ctx context.Context, work func(context.Context) error) error
	// Bind reads the job's data.
	Bind(ctx context.Context, job *Job) (*mcl.Problem, error)
	// WriteFile refuses to replace any of the inputs.
	WriteFile(name, text string, inputs ...string) error
	// WriteDraws writes the job's draws in the format that the name calls for.
	WriteDraws(ctx context.Context, name string, job *Job) error
	// Columns describes what a data file holds. The decimal mark may be empty.
	Columns(ctx context.Context, file, decimal string) ([]Column, error)
	// Run runs a command line, without the model's name. Help needs no workspace.
	Run(ctx context.Context, words []string, w *Workspace) error
	// Complete lists what may follow the words of a command line, or nil if it may be a file.
	Complete(words []string, prefix string) []string
}

// A Job is a model for a command to work on, with what has come of it.
type Job struct {
	Name      string // if it is stored
	Model     *mcl.Model
	Source    string
	Files     []string
	Data      mcl.Data // arrays of the calculator that are too long for the source
	Seed      uint64   // of what is drawn in expressions
	Problem   *mcl.Problem
	Posterior *mcl.Posterior
	Fit       *mcl.Fit
	// Settings is the change to the infer block that makes mcl run repeat the command, if it sampled or fitted.
	Settings *settings.Edit
}

// A Session is the state of one REPL.
type Session struct {
	host       Host
	calculator *mcl.Session
	seeds      *rand.Rand
	state
	earlier  *state         // for undo
	settings *settings.Edit // of the last sample or fit
	seen     *draft         // the data that the calculator has, if it is still that of the model
	stored   []*Job
	width    int // of the terminal
}

type state struct {
	draft
	result *result // nil unless the draft has been sampled or fitted
}

// New returns an empty session. The seed decides its draws, and the seeds of its commands.
func New(host Host, seed uint64) *Session {
	return &Session{
		host: host, calculator: mcl.NewSession(seed), seeds: rand.New(rand.NewPCG(seed, 0x7265706c)), width: 80,
	}
}

// Enter runs one entry. If its error matches [lang.ErrIncomplete], it has done nothing and needs more lines.
func (s *Session) Enter(ctx context.Context, entry string) error {
	word, rest := firstWord(entry)
	if c, ok := commandStarting(word, rest); ok {
		return c.run(s, ctx, word, strings.TrimSpace(rest))
	}
	if b := block(slices.Index(blockNames(), word)); b != noBlock {
		if after := strings.TrimSpace(rest); strings.HasPrefix(after, "{") || strings.HasPrefix(after, `"`) {
			return s.enterBlocks(ctx, entry)
		} else if after != "" && !continuesExpression(rest) {
			return s.enterStatements(ctx, after, b)
		}
	}
	// In a file such a line would go on from the one above, which here has been run.
	if trimmed := strings.TrimLeft(entry, " \t"); trimmed != entry &&
		(strings.HasPrefix(trimmed, "+ ") || strings.HasPrefix(trimmed, "- ")) {
		return errors.New("the line above has been run already: to continue a line, end it with the operator")
	}
	return s.enterStatements(ctx, entry, noBlock)
}

// commandStarting returns the command that a line is. One that shares its name with a block takes only flags.
func commandStarting(word, rest string) (command, bool) {
	c, ok := commandCalled(word)
	after := strings.TrimSpace(rest)
	isStatement := slices.Contains(blockNames(), word) && after != "" && after[0] != '-' && after[0] != '#'
	if !ok || isStatement || continuesExpression(rest) {
		return command{}, false
	}
	return c, true
}

func isNameRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	rest = strings.TrimLeftFunc(text, isNameRune)
	return text[:len(text)-len(rest)], rest
}

// continuesExpression reports whether what follows a word shows it to be a variable or a function, as in fit = 2.
func continuesExpression(rest string) bool {
	fields := strings.Fields(rest)
	return len(fields) > 0 && (!unicode.IsSpace(rune(rest[0])) || fields[0][0] == '=' ||
		strings.Trim(fields[0], "~:+-*/%@^<>!=") == "")
}

// enterStatements runs statements in the given block of the model, or else each where it belongs.
func (s *Session) enterStatements(ctx context.Context, text string, in block) error {
	script, err := lang.ParseScript(inputName, text)
	if err != nil {
		return err
	}
	if err := s.defineFunctions(ctx, script.Funcs); err != nil {
		return err
	}
	for i, stmt := range script.Body {
		comment, b := "", in
		if i == len(script.Body)-1 && script.Funcs == nil {
			comment, _ = comments(text[stmt.Where().End:])
		}
		if b == noBlock {
			pooled, err := s.assignPooled(ctx, stmt)
			if err != nil {
				return err
			}
			if pooled {
				continue
			}
			b, err = s.place(stmt)
			if err != nil {
				return err
			}
		}
		if b == noBlock {
			err = s.calculate(ctx, stmt)
		} else {
			err = s.add(ctx, stmt, comment, b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
