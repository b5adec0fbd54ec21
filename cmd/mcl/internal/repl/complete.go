package repl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/stdlib"
)

// vocabulary lists the names that an expression may hold, and perhaps the words that start a line.
func (s *Session) vocabulary(withCommands bool) []string {
	names := append(s.names(), stdlib.Names{}.Names()...)
	if withCommands {
		names = append(names, blockNames()...)
		for _, c := range commands() {
			names = append(names, c.name)
		}
	}
	return names
}

// complete returns the unfinished word at the end of text, and all that it could become.
func (s *Session) complete(text string) (word string, options []string) {
	word, options = s.candidates(text)
	options = slices.DeleteFunc(options, func(option string) bool { return !strings.HasPrefix(option, word) })
	slices.Sort(options)
	return word, slices.Compact(options)
}

// candidates returns the unfinished word, and all the words of the kind that belongs there.
func (s *Session) candidates(text string) (word string, options []string) {
	if strings.Count(text, `"`)%2 == 1 {
		word = text[strings.LastIndex(text, `"`)+1:]
		return word, paths(word)
	}
	first, rest, spaced := strings.Cut(strings.TrimLeft(text, " "), " ")
	c, _ := commandStarting(first, " "+rest)
	if !spaced || !c.isDelegated() && !strings.HasPrefix(c.arguments, "FILE") {
		before := strings.TrimRightFunc(text, isNameRune)
		return text[len(before):], s.vocabulary(strings.TrimSpace(before) == "" || first == "help")
	}
	start := strings.LastIndex(text, " ") + 1
	words, word := strings.Fields(text[:start]), text[start:]
	if c.isDelegated() {
		options = s.host.Complete(words, word)
	}
	switch {
	case options != nil:
		return word, options
	case first == "compare" && !strings.HasPrefix(words[len(words)-1], "-"):
		return word, slices.Concat(s.storedNames(), []string{Present}, paths(word))
	case first == "plot" && !strings.HasPrefix(words[len(words)-1], "-"):
		return word, s.names()
	}
	return word, paths(word)
}

// paths lists the directory that a partial path is in.
func paths(partial string) (list []string) {
	dir, base := filepath.Split(partial)
	entries, _ := os.ReadDir(filepath.Clean(dir)) // what cannot be read has nothing to offer
	for _, entry := range entries {
		if name := entry.Name(); base == "" && name[0] == '.' {
			continue
		} else if entry.IsDir() {
			list = append(list, dir+name+string(filepath.Separator))
		} else {
			list = append(list, dir+name)
		}
	}
	return list
}
