package cli

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// touchHeap has the kernel back the next pages of the heap in one call. A small run
// would otherwise spend a tenth of its time faulting them in one by one. The advice
// changes no memory, and failure costs nothing, so it may guess where the heap grows.
func touchHeap() {
	const chunk = 256 << 10
	fresh := make([]byte, 64<<10) // large enough to lie at the heap's growing end, on pages of its own
	start := uintptr(unsafe.Pointer(&fresh[0])) &^ uintptr(os.Getpagesize()-1)
	for offset := uintptr(0); offset < 10*chunk; offset += chunk {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, start+offset, chunk, unix.MADV_POPULATE_WRITE)
	}
}
