package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"

	"github.com/mcl-lang/mcl/lang"
)

// deferCollection puts off the first garbage collection until the heap holds 32 MB, which a
// small model never needs. From then on the collector keeps its usual pace.
func deferCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(800) // the first collection comes at 4 MB for each 100 percent
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// prepareGrammar builds the language's parser, which happens on its first use.
func prepareGrammar() { _, _ = lang.Parse("", "") }

// profile writes a CPU profile to the named file, if there is one, until stop is called.
func (c *console) profile(name string) (stop func()) {
	if name == "" {
		return func() {}
	}
	file, err := os.Create(name)
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		c.warn("no CPU profile: " + err.Error())
	}
	return pprof.StopCPUProfile // the file has no buffer, and is closed as the process ends
}
