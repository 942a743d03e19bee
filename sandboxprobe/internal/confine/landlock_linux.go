package confine

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// oldestABI, of Linux 6.2, is the first that can forbid truncating a file.
const oldestABI = 3

// Landlock returns a sandbox in which a program can write no file and execute
// none but itself and its loader, or the zero Sandbox.
//
// It makes the system calls itself, because go-landlock restricts every thread
// of the calling process.
func Landlock() Sandbox {
	abi := landlockABI()
	if abi < oldestABI {
		return Sandbox{}
	}
	return Sandbox{Name: "landlock", Run: func(cmd *exec.Cmd) error {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
		return onThrowawayThread(func() error {
			if err := restrictThread(abi, cmd.Path); err != nil {
				return fmt.Errorf("landlock: %w", err)
			}
			return cmd.Run()
		})
	}}
}

// landlockABI returns the version of the kernel's Landlock, or 0 if it has none.
func landlockABI() int {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(abi)
}

// onThrowawayThread runs work on a thread that ends with it. The runtime runs
// nothing else on a locked thread, and clones no new thread from it.
func onThrowawayThread(work func() error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			done <- work()
			return
		}
		// The main thread never ends. While it is held here, work gets another.
		defer runtime.UnlockOSThread()
		done <- onThrowawayThread(work)
	}()
	return <-done
}

// forbidden returns all that this version of Landlock can forbid, but for
// reading, and for signals, which the Go runtime sends between its threads.
func forbidden(abi int) unix.LandlockRulesetAttr {
	const upToTruncate = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	rights := unix.LandlockRulesetAttr{
		Handled_access_fs: upToTruncate &^ (unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR),
	}
	if abi >= 4 {
		rights.Handled_access_net = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if abi >= 5 {
		rights.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	}
	if abi >= 6 {
		rights.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if abi >= 9 {
		rights.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	return rights
}

// restrictThread confines the calling thread and its future children, for good.
func restrictThread(abi int, program string) error {
	rights := forbidden(abi)
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&rights)), unsafe.Sizeof(rights), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset)) //nolint:errcheck // nothing was written
	if err := allow(ruleset, os.DevNull, unix.LANDLOCK_ACCESS_FS_WRITE_FILE); err != nil {
		return err
	}
	paths, err := executables(program)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := allow(ruleset, path, unix.LANDLOCK_ACCESS_FS_EXECUTE); err != nil {
			return err
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// executables returns program and, if it names one, the dynamic loader that the
// kernel executes on its behalf.
func executables(program string) ([]string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, fmt.Errorf("%s is not a native program: %w", program, err)
	}
	defer file.Close() //nolint:errcheck // only read
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, err := io.ReadAll(segment.Open())
			return []string{program, unix.ByteSliceToString(loader)}, err
		}
	}
	return []string{program}, nil
}

func allow(ruleset uintptr, path string, access uint64) error {
	file, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(file) //nolint:errcheck // nothing was written
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(file)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
