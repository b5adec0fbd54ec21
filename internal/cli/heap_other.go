//go:build !linux

package cli

func touchHeap() {}
