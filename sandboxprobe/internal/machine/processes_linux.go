package machine

import (
	"os"
	"strconv"
	"strings"
)

const keptNameBytes = 15

// Processes lists the running processes that this user can see.
func Processes() ([]Process, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var processes []Process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The file reads "PID (NAME) STATE ...", and is gone if the process just ended.
		data, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		_, rest, _ := strings.Cut(string(data), "(")
		end := strings.LastIndex(rest, ") ")
		if end < 0 || strings.HasPrefix(rest[end:], ") Z") {
			continue
		}
		processes = append(processes, Process{PID: pid, Name: rest[:end], Cut: end == keptNameBytes})
	}
	return processes, nil
}
