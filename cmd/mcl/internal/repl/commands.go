package repl

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

type command struct {
	name, arguments, summary string
	run                      action
}

type action func(s *Session, ctx context.Context, name, rest string) error

// flags are the arguments of the commands that are those of mcl itself.
const flags = "[FLAGS]"

func (c command) isDelegated() bool { return strings.HasSuffix(c.arguments, flags) }

func commands() []command {
	own := func(s *Session, ctx context.Context, name, rest string) error {
		words, err := splitWords(rest)
		if err != nil {
			return err
		}
		return s.delegate(ctx, append([]string{name}, words...))
	}
	quit := withNothing(func(*Session, context.Context) error { return errQuit })
	return []command{
		{"load", "FILE...", "take a model (.mcl) or its data from files", withWords((*Session).load)},
		{"columns", "", "list the columns of the data", withNothing((*Session).listColumns)},
		{"show", "", "print the model", withNothing((*Session).show)},
		{"drop", "NAME...", "remove variables, functions or stored models, or empty blocks", withWords((*Session).drop)},
		{"undo", "", "take back the last change of the model", withNothing((*Session).undo)},
		{"reset", "", "start a new model", withNothing((*Session).reset)},
		{
			"save", "FILE", "write the model (.mcl) with its last settings, or the draws (.csv, .gz, .parquet)",
			withWords((*Session).save),
		},
		{"check", flags, "check the model against its data", own},
		{"sample", flags, "draw from the posterior", own},
		{"fit", flags, "find the maximum likelihood estimates, or the mode with --map", own},
		{"run", flags, "fit or sample, whichever the model calls for", own},
		{"summary", flags, "print the summary of the draws again", own},
		{"predict", flags, "predict from the draws, for the data's rows or for new ones", own},
		{"store", "NAME", "keep the model and its draws under a name, for compare", withWords((*Session).store)},
		{"compare", "[MODEL...] " + flags, "rank stored models, model files and the present model", own},
		{"hist", "EXPR", "draw a histogram in the terminal", (*Session).sketch},
		{"trace", "EXPR", "draw a trace in the terminal, chain after chain", (*Session).sketch},
		{"plot", "KIND [NAME...] " + flags, "write a figure to the file after --out", own},
		{"report", flags, "write an HTML page to the file after --out", own},
		{"simulate", flags, "draw a data set from the model", own},
		{"scan", flags, "tabulate the profile likelihood", own},
		{"surf", flags, "map a level surface of the likelihood", own},
		{"logp", flags, "print the log density at a point", own},
		{"help", "[NAME]", "describe a command, a function or a variable", (*Session).help},
		{"quit", "", "leave, as does Ctrl-D", quit},
		{"exit", "", "the same", quit},
	}
}

func commandCalled(name string) (command, bool) {
	all := commands()
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		return all[i], true
	}
	return command{}, false
}

func withWords(run func(*Session, context.Context, []string) error) action {
	return func(s *Session, ctx context.Context, name, rest string) error {
		words, err := splitWords(rest)
		if err != nil {
			return err
		}
		if words == nil {
			c, _ := commandCalled(name)
			return fmt.Errorf("expected %s %s", name, c.arguments)
		}
		return run(s, ctx, words)
	}
}

func withNothing(run func(*Session, context.Context) error) action {
	return func(s *Session, ctx context.Context, name, rest string) error {
		if rest != "" && rest[0] != '#' {
			return fmt.Errorf("%s takes no arguments", name)
		}
		return run(s, ctx)
	}
}

// splitWords splits at spaces outside quotes, up to any comment. A backslash is itself, as Windows paths need.
func splitWords(line string) (words []string, err error) {
	var open rune
	inWord := false
	for _, r := range line {
		if open == 0 && unicode.IsSpace(r) {
			inWord = false
			continue
		}
		if !inWord {
			if r == '#' {
				break
			}
			words, inWord = append(words, ""), true
		}
		switch {
		case open == 0 && (r == '"' || r == '\''):
			open = r
		case r == open:
			open = 0
		default:
			words[len(words)-1] += string(r)
		}
	}
	if open != 0 {
		return words, fmt.Errorf("the quote %c is never closed", open)
	}
	return words, nil
}

func (s *Session) show(ctx context.Context) error {
	source, _, err := s.source(ctx, s.draft)
	if err != nil {
		return err
	}
	if source == "" {
		s.host.Note("there is no model yet")
		return nil
	}
	return s.host.Print(source)
}

func (s *Session) reset(context.Context) error {
	next := draft{funcs: slices.Clone(s.funcs)}
	for i := range next.funcs {
		next.funcs[i].standing = false
	}
	s.settings = nil
	s.adopt(next, nil)
	return nil
}

// names lists the variables and functions that the user has defined.
func (s *Session) names() []string {
	names := slices.AppendSeq(s.calculator.Names(), maps.Keys(s.homes()))
	for _, f := range s.funcs {
		names = append(names, f.name)
	}
	return names
}
