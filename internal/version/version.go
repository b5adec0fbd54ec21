// Package version says which version of mcl is running, as the command or inside another program.
package version

import (
	"cmp"
	"runtime/debug"
)

const module = "github.com/mcl-lang/mcl"

// release is set by the linker, in scripts/release.sh.
var release string

// String returns the version, or "(devel)" if the build has recorded none.
func String() string { return cmp.Or(release, recorded(), "(devel)") }

func recorded() string {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, dependency := range build.Deps {
		if dependency.Path == module {
			return dependency.Version
		}
	}
	return build.Main.Version
}
