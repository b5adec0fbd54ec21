package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

type versionCommand struct{}

func (*versionCommand) Help() string {
	return `Example:

  mcl version`
}

func (*versionCommand) run(c *console) error {
	version := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		version = build.Main.Version
	}
	return c.print(fmt.Sprintf("mcl %s %s %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH))
}
