package terminal_test

import (
	"os"
	"testing"

	"github.com/celgate/celgate/cmd/celgate/internal/terminal"
)

func TestColourOnlyOnATerminal(t *testing.T) {
	for _, tc := range []struct{ device, term, noColor, want string }{
		{"/dev/ptmx", "xterm", "", "\x1b[32mpass\x1b[0m"},
		{"/dev/ptmx", "xterm", "1", "pass"},
		{"/dev/ptmx", "dumb", "", "pass"},
		{"/dev/null", "xterm", "", "pass"},
	} {
		t.Setenv("TERM", tc.term)
		t.Setenv("NO_COLOR", tc.noColor)
		device, err := os.OpenFile(tc.device, os.O_RDWR, 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := terminal.Detect(device).Paint(terminal.Green, "pass"); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
		if err := device.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
