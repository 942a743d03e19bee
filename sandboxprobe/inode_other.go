//go:build !unix

package sandboxprobe

import "io/fs"

// Here a file's description holds neither a change time nor a count of names.

const withoutBlocking = 0

func changeTime(string) int64 { return 0 }

func hardLinked(fs.FileInfo) bool { return false }
