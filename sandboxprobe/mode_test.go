package sandboxprobe_test

import (
	"testing"

	"github.com/celgate/celgate/sandboxprobe"
)

func TestResolve(t *testing.T) {
	for _, c := range []struct {
		reported, configured string
		want                 sandboxprobe.Mode
		confined             bool
	}{
		{" Read_Only ", "danger-full-access", sandboxprobe.ReadOnly, true},
		{" ", "workspace-write", sandboxprobe.WorkspaceWrite, true},
		{"danger-full-access", "read-only", sandboxprobe.FullAccess, false},
		{"other", "read-only", "other", false},
		{"", "", sandboxprobe.Unknown, false},
	} {
		if got := sandboxprobe.Resolve(c.reported, c.configured); got != c.want || got.Confined() != c.confined {
			t.Errorf("%+v: got %q, confined %v", c, got, got.Confined())
		}
	}
}

func TestLeaves(t *testing.T) {
	asked := []string{"", "use_default", "read-only", "workspace-write", "danger-full-access", "require_escalated"}
	for mode, want := range map[sandboxprobe.Mode]string{
		sandboxprobe.ReadOnly:       "...LLL",
		sandboxprobe.WorkspaceWrite: "....LL",
		sandboxprobe.FullAccess:     "......",
		sandboxprobe.Unknown:        "...LLL",
	} {
		for i, to := range asked {
			if got := mode.Leaves(sandboxprobe.ParseMode(to)); got != (want[i] == 'L') {
				t.Errorf("%s to %q: leaves is %v", mode, to, got)
			}
		}
	}
}
