package replay_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/engine/audit"
	"github.com/celgate/celgate/engine/replay"
	"github.com/celgate/celgate/rules"
)

const million = 1_000_000

// nthEvent gives traffic in which a hundred sessions run at a time, and all end within a day.
func nthEvent(n, perSession int) engine.Event {
	place := n / 100 % perSession
	event := engine.Event{
		Type: engine.MessageEvent, Session: fmt.Sprintf("session-%028d", n/(100*perSession)*100+n%100),
		Time: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(n) * 50 * time.Millisecond),
	}
	if place%25 == 0 {
		event.Text = "fix the build"
		return event
	}
	commands := []string{"git status && ls -la src/%d", "go test ./pkg%d/...", "grep -rn TODO src/%d | head", "tool%d --fix", "cat notes/%d.md"}
	event.Type, event.ID, event.Tool, event.Cwd = engine.CallEvent, fmt.Sprint("call-", n), "bash", "/home/dev/project"
	event.Args = map[string]any{"command": fmt.Sprintf(commands[(n+place)%len(commands)], n)}
	return event
}

func writeMillionEvents(dir string, _ *rules.Policy, perSession int) error {
	file, err := os.Create(filepath.Join(dir, "events.jsonl"))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	encoder := json.NewEncoder(out)
	for n := 0; n < million && err == nil; n++ {
		err = encoder.Encode(nthEvent(n, perSession))
	}
	return errors.Join(err, out.Flush(), file.Close())
}

// writeMillionRecords leaves out the chain, which a replay does not check.
func writeMillionRecords(dir string, policy *rules.Policy, perSession int) error {
	file, err := os.Create(filepath.Join(dir, "log.jsonl"))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	encoder := json.NewEncoder(out)
	var gate *engine.Gate
	for n := 0; n < million && err == nil; n++ {
		if n%(100*perSession) == 0 {
			if gate != nil {
				_ = gate.Close()
			}
			gate, _ = engine.New(policy)
		}
		event := nthEvent(n, perSession)
		reply, _ := gate.Handle(context.Background(), event)
		eventJSON, _ := json.Marshal(event)
		replyJSON, _ := json.Marshal(reply)
		hash := fmt.Sprintf("%064d", n)
		err = encoder.Encode(audit.Record{
			Format: audit.Format, Seq: uint64(n + 1), Time: event.Time, Type: string(event.Type), Session: event.Session,
			Policy: policy.Digest(), Step: uint64(n/100%perSession + 1), Event: eventJSON, Reply: replyJSON, Prev: hash, Hash: hash,
		})
	}
	return errors.Join(err, out.Flush(), file.Close())
}

// BenchmarkMillion replays a million events of 250,000 sessions under the built-in
// policy. peak-MB is the most memory that the Go runtime held at any hundredth of the way.
func BenchmarkMillion(b *testing.B) {
	policy, err := rules.Default()
	if err != nil {
		b.Fatal(err)
	}
	for name, write := range map[string]func(string, *rules.Policy, int) error{"events": writeMillionEvents, "log": writeMillionRecords} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			if err := write(dir, policy, 4); err != nil {
				b.Fatal(err)
			}
			debug.FreeOSMemory()
			var peak uint64
			held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
			source := sourceOf(b, dir)
			source.Progress = func(_, _ int64) {
				metrics.Read(held)
				peak = max(peak, held[0].Value.Uint64()-held[1].Value.Uint64())
			}
			for b.Loop() {
				s, err := replay.Replay(b.Context(), policy, source)
				if err != nil || s.Input.Events != million || s.Reproduction != nil && s.Reproduction.Reproduced != s.Input.Calls {
					b.Fatalf("got %+v, %v", s, err)
				}
			}
			b.ReportMetric(float64(peak)/1e6, "peak-MB")
		})
	}
}
