package cli

import (
	"fmt"
	"runtime"

	"github.com/mcl-lang/mcl/internal/version"
)

type versionCommand struct{}

func (*versionCommand) Help() string {
	return `Example:

  mcl version`
}

func (*versionCommand) run(c *console) error {
	return c.print(fmt.Sprintf("mcl %s %s %s/%s", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH))
}
