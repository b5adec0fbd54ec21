//go:build !(linux || darwin || freebsd || netbsd || openbsd)

package repl

// leaveCanonicalMode has nothing to do on Windows, whose console edits a line only while one is asked for.
func leaveCanonicalMode(int) (taken, error) { return taken{}, nil }
