// Command mcl samples probabilistic models. Run mcl --help for its commands.
package main

import (
	"os"

	"github.com/mcl-lang/mcl/cmd/mcl/internal/cli"
)

func main() { os.Exit(cli.Main()) }
