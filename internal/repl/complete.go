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

// Complete returns the unfinished word at the end of text, and all that it could become.
func (s *Session) Complete(text string) (word string, options []string) {
	first, rest := firstWord(text + ".") // the dot keeps any final space
	c, isCommand := commandCalled(first)
	if isCommand = isCommand && strings.HasPrefix(rest, " "); isCommand && (strings.HasPrefix(c.arguments, "FILE") || strings.HasSuffix(c.arguments, flags)) {
		word = text[strings.LastIndex(text, " ")+1:]
		if strings.Count(text, `"`)%2 == 1 {
			word = text[strings.LastIndex(text, `"`)+1:]
		}
		words := strings.Fields(text[:len(text)-len(word)])
		if strings.HasSuffix(c.arguments, flags) {
			options = s.host.Complete(words, word)
		}
		if options == nil && first == "plot" && !strings.HasPrefix(words[len(words)-1], "-") {
			options = s.names()
		} else if options == nil {
			options = paths(word)
		}
	} else if strings.Count(text, `"`)%2 == 1 {
		word = text[strings.LastIndex(text, `"`)+1:]
		options = paths(word)
	} else {
		before := strings.TrimRightFunc(text, isNameRune)
		word, options = text[len(before):], s.vocabulary(strings.TrimSpace(before) == "" || isCommand && first == "help")
	}
	options = slices.DeleteFunc(options, func(option string) bool { return !strings.HasPrefix(option, word) })
	slices.Sort(options)
	return word, slices.Compact(options)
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
