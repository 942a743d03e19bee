package main

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

func TestParallelHooksCountExactly(t *testing.T) {
	const processes = 40
	home := t.TempDir()
	call := func(id int, command string) string {
		cmd := exec.Command("celgate", "hook", "claude", "--set", "vars.free_limit=99", "--set", "vars.hard_limit=100")
		cmd.Env = []string{"CELGATE_HOME=" + home}
		cmd.Stdin = strings.NewReader(fmt.Sprintf(
			`{"session_id":"../s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%q},"tool_use_id":"%d"}`, command, id))
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Errorf("call %d: %v: %s", id, err, out)
		}
		return string(out)
	}
	call(-1, "ls") // fills the rule cache
	replies := make([]string, processes)
	var group sync.WaitGroup
	for i := range replies {
		group.Go(func() { replies[i] = call(i, "touch a") })
	}
	group.Wait()
	all := strings.Join(replies, "")
	for count := 1; count <= processes; count++ {
		if n := strings.Count(all, fmt.Sprintf("(change %d/", count)); n != 1 {
			t.Fatalf("%d calls were counted as number %d:\n%s", n, count, all)
		}
	}
}
