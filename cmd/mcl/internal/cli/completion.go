package cli

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/mcl-lang/mcl/stdlib"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
	// The scripts ask mcl itself, so they never fall behind its flags.
	Line *string `hidden:"" help:"List what the last word of this command line could become."`
}

func (*completionCommand) Help() string {
	return `Add a line to the shell's start-up file: eval "$(mcl completion bash)", the same for zsh after compinit,
or mcl completion fish | source.

Example:

  mcl completion bash`
}

func (k *completionCommand) run(c *console) error {
	if k.Line == nil {
		return c.print(completionScript(k.Shell))
	}
	end := strings.LastIndex(*k.Line, " ") + 1
	words, prefix := strings.Fields((*k.Line)[:end]), (*k.Line)[end:]
	options := completions(words[min(1, len(words)):], prefix)
	options = slices.DeleteFunc(options, func(o string) bool { return !strings.HasPrefix(o, prefix) })
	if len(options) == 0 {
		return nil
	}
	return c.print(strings.Join(options, "\n"))
}

// completionScript falls back on the shell's own completion of files.
func completionScript(shell string) string {
	switch shell {
	case "bash":
		return `_mcl() {
  COMPREPLY=($("$1" completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null))
}
complete -o default -F _mcl mcl`
	case "zsh":
		return `_mcl() {
  local -a found
  found=($("${words[1]}" completion zsh --line="${words[1,CURRENT-1]} $PREFIX" 2>/dev/null))
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _mcl mcl`
	}
	return `function __mcl_options
  mcl completion fish --line=(commandline --current-process --cut-at-cursor) 2>/dev/null
end
complete -c mcl -f -n 'count (__mcl_options) >/dev/null' -a '(__mcl_options)'`
}

// completions lists what may follow the words after mcl, or nil if it may be a file.
func completions(words []string, prefix string) (options []string) {
	all := commands()
	if len(words) == 0 || slices.Equal(words, []string{"help"}) {
		for _, c := range all {
			options = append(options, c.name)
		}
		return options
	}
	parser, err := newParser(slices.DeleteFunc(all, func(c command) bool { return c.name != words[0] }))
	if err != nil || len(parser.Model.Children) == 0 {
		return nil
	}
	node, last := parser.Model.Children[0], words[len(words)-1]
	flag := slices.IndexFunc(node.Flags, func(f *kong.Flag) bool { return "--"+f.Name == last })
	switch {
	case strings.HasPrefix(prefix, "-"):
		for _, f := range node.Flags {
			if !f.Hidden {
				options = append(options, "--"+f.Name)
			}
		}
		return append(options, "--help")
	case flag >= 0:
		return choicesOf(node.Flags[flag])
	case len(words) == 1 && node.Name == "doc":
		return slices.Clone(stdlib.Names{}.Names())
	case len(words) == 1 && len(node.Positional) > 0 && node.Positional[0].Enum != "":
		return node.Positional[0].EnumSlice()
	}
	return nil
}

// choicesOf lists the values of a flag, if they are names.
func choicesOf(flag *kong.Flag) []string {
	if mapper, ok := flag.Mapper.(settingMapper); ok {
		return mapper.setting.Type.Choices(mapper.tasks...)
	}
	if flag.Enum != "" {
		return flag.EnumSlice()
	}
	return nil
}
