//go:build unix

package sandboxprobe

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// withoutBlocking makes opening harmless if a pipe or terminal took a file's place.
const withoutBlocking = unix.O_NONBLOCK | unix.O_NOCTTY

func changeTime(path string) int64 {
	var inode unix.Stat_t
	if unix.Lstat(path, &inode) != nil {
		return 0
	}
	return inode.Ctim.Nano()
}

func hardLinked(info fs.FileInfo) bool {
	inode, ok := info.Sys().(*syscall.Stat_t)
	return ok && inode.Nlink > 1
}
