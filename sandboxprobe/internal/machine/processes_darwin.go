package machine

import "golang.org/x/sys/unix"

const (
	keptNameBytes = 16
	zombie        = 5 // SZOMB
)

// Processes lists the running processes that this user can see.
func Processes() ([]Process, error) {
	table, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var processes []Process
	for _, row := range table {
		if name := unix.ByteSliceToString(row.Proc.P_comm[:]); row.Proc.P_stat != zombie {
			processes = append(processes, Process{PID: int(row.Proc.P_pid), Name: name, Cut: len(name) == keptNameBytes})
		}
	}
	return processes, err
}
