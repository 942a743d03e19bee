package sandboxprobe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/celgate/celgate/sandboxprobe/internal/confine"
	"github.com/celgate/celgate/sandboxprobe/internal/machine"
)

const (
	maxProbes      = 4
	maxReportBytes = 2 << 10
	probeTimeout   = 1200 * time.Millisecond
	// maxListed is how many changed files or processes a report names.
	maxListed = 10
)

// Probe is a question about the machine.
type Probe struct {
	// Kind is git, port or process.
	Kind string
	// Target is a folder (absolute, or under ~), a TCP port's number, or a pid or program name.
	Target string
}

// Report is a probe's answer.
type Report struct {
	Kind, Target string
	// Text is the finding or, if Unavailable, why there is none.
	Text string
	// Sandbox is what held the probe's program, and empty if it started none.
	Sandbox     string
	Unavailable bool
}

// Run answers the first four distinct probes, in their order. They run side by
// side, and one that takes over 1.2 s is stopped and reported unavailable.
func Run(ctx context.Context, probes []Probe) []Report {
	return prober{sandbox: confine.Best, timeout: probeTimeout}.run(ctx, probes)
}

// Confinement names the sandbox in which probes start programs on this machine:
// "landlock", "bubblewrap", or "" if there is none and they start nothing.
func Confinement() string { return confine.Best().Name }

type prober struct {
	sandbox func() confine.Sandbox
	timeout time.Duration
}

func (p prober) run(ctx context.Context, probes []Probe) []Report {
	var chosen []Probe
	for _, probe := range probes {
		if len(chosen) < maxProbes && !slices.Contains(chosen, probe) {
			chosen = append(chosen, probe)
		}
	}
	reports := make([]Report, len(chosen))
	var group sync.WaitGroup
	for i, probe := range chosen {
		group.Go(func() { reports[i] = p.report(ctx, probe) })
	}
	group.Wait()
	return reports
}

func (p prober) report(ctx context.Context, probe Probe) Report {
	held := make(chan string, 1)
	text, err := bounded(ctx, p.timeout, func(ctx context.Context) (string, error) {
		switch probe.Kind {
		case "git":
			git, err := findGit(p.sandbox(), probe.Target)
			if err != nil {
				return "", err
			}
			held <- git.sandbox.Name
			return git.state(ctx)
		case "port":
			return portState(ctx, probe.Target)
		case "process":
			return processState(probe.Target)
		}
		return "", errors.New("the kind is not git, port or process")
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("no answer in time")
	}
	if err != nil {
		text = err.Error()
	}
	if text = strings.ToValidUTF8(text, "?"); len(text) > maxReportBytes {
		text = cut(text, maxReportBytes, "[truncated]")
	}
	report := Report{Kind: probe.Kind, Target: probe.Target, Text: text, Unavailable: err != nil}
	select {
	case report.Sandbox = <-held:
	default:
	}
	return report
}

func portState(ctx context.Context, target string) (string, error) {
	port, err := strconv.ParseUint(target, 10, 16)
	if err != nil || port == 0 {
		return "", errors.New("a port is a number from 1 to 65535")
	}
	addresses, err := machine.Listeners(ctx, uint16(port))
	if err != nil {
		return "", err
	}
	if len(addresses) == 0 {
		return fmt.Sprintf("nothing listens on TCP port %d", port), nil
	}
	return fmt.Sprintf("TCP port %d is listening on %s", port, strings.Join(addresses, ", ")), nil
}

// processState reports names only: command lines often hold secrets.
func processState(target string) (string, error) {
	pid, err := strconv.Atoi(target)
	byName := err != nil
	// "No such process" would be a false answer about a group, job or pattern.
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	if target == "" || strings.ContainsFunc(target, special) || !byName && pid <= 0 {
		return "", errors.New("the target is neither one pid nor a plain program name")
	}
	processes, err := machine.Processes()
	if err != nil {
		return "", err
	}
	var found []string
	for _, process := range processes {
		if byName && process.Matches(target) || !byName && process.PID == pid {
			found = append(found, fmt.Sprintf("process %d (%s) is running", process.PID, plain(process.Name)))
		}
	}
	switch {
	case len(found) > 0:
		return firstOf(found), nil
	case byName:
		return fmt.Sprintf("no running process has %q in its name; command lines were not searched", target), nil
	}
	return fmt.Sprintf("no process has pid %d", pid), nil
}

// firstOf joins the first lines, and counts the others.
func firstOf(lines []string) string {
	if len(lines) <= maxListed {
		return strings.Join(lines, "\n")
	}
	return fmt.Sprintf("%s\n[and %d more]", strings.Join(lines[:maxListed], "\n"), len(lines)-maxListed)
}
