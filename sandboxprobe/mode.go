package sandboxprobe

import (
	"cmp"
	"strings"
)

// Mode names a sandbox setting. Hosts may report modes other than those below;
// such a mode is not confined.
type Mode string

// The modes that hosts share.
const (
	ReadOnly       Mode = "read-only"
	WorkspaceWrite Mode = "workspace-write"
	FullAccess     Mode = "danger-full-access"
	// Unknown is the mode when nothing reports one.
	Unknown Mode = "unknown"
)

// useDefault is how Codex's tool schema spells "no escalation".
const useDefault Mode = "use-default"

// ParseMode reads a mode's name in any letter case, with dashes or underscores.
func ParseMode(name string) Mode {
	return Mode(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-"))
}

// Resolve returns the mode that holds for a call: the one reported, else the
// configured default, else [Unknown].
func Resolve(reported, configured string) Mode {
	return cmp.Or(ParseMode(reported), ParseMode(configured), Unknown)
}

// Confined reports whether the mode keeps an agent's writes inside its workspace.
func (m Mode) Confined() bool { return m == ReadOnly || m == WorkspaceWrite }

// Leaves reports whether a call that asks for mode to would get more than m gives.
// Asking for nothing, for m itself or for a narrower mode does not.
func (m Mode) Leaves(to Mode) bool {
	switch to {
	case "", useDefault, ReadOnly, m:
		return false
	default:
		return m != FullAccess
	}
}
