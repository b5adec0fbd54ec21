//go:build linux || darwin || freebsd || netbsd || openbsd

package repl

import "golang.org/x/sys/unix"

// leaveCanonicalMode stops the system from editing and echoing lines. Signals and output stay as they are.
func leaveCanonicalMode(fd int) (taken, error) {
	modes, err := unix.IoctlGetTermios(fd, getModes)
	if err != nil {
		return taken{}, err
	}
	was := taken{editing: modes.Lflag&unix.ICANON != 0, echo: modes.Lflag&unix.ECHO != 0}
	modes.Lflag &^= unix.ICANON | unix.ECHO
	modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 1, 0
	return was, unix.IoctlSetTermios(fd, setModes, modes)
}
