package cli

import (
	"cmp"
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
	return c.print(fmt.Sprintf("mcl %s %s %s/%s", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH))
}

// release is set by the linker, in scripts/release.sh.
var release string

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && release == "" {
		return cmp.Or(build.Main.Version, "(devel)")
	}
	return cmp.Or(release, "(devel)")
}
