package compat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/engine/audit"
	"github.com/celgate/celgate/engine/replay"
	"github.com/celgate/celgate/engine/store"
	"github.com/celgate/celgate/llm"
	"github.com/celgate/celgate/rules"
)

// sample holds files as the first version wrote them. Never edit them: a later format gets a folder of its own.
// Its events are dated long ago, which shows that no test here depends on today's date.
const sample = "testdata/format1"

func TestFormat1(t *testing.T) {
	policy, err := rules.LoadFS(os.DirFS(sample), "policy.yaml")
	check(t, err)
	if _, err := os.Stat(filepath.Join(sample, "audit")); *update && errors.Is(err, fs.ErrNotExist) {
		record(t, policy)
	}
	t.Run("the policy decides as it did", func(t *testing.T) { play(t, newGate(t, policy), "before.jsonl") })
	t.Run("sessions go on from the state", func(t *testing.T) { testState(t, policy) })
	t.Run("the log verifies", testVerify)
	t.Run("the log replays", func(t *testing.T) { testReplay(t, policy) })
}

func testState(t *testing.T, policy *rules.Policy) {
	dir := t.TempDir() // a file's life counts from its last write, so the copy's starts now
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(sample, "state"))))
	files, err := store.OpenFiles(dir)
	check(t, err)
	keys, err := files.Keys(t.Context(), "")
	check(t, err)
	if stored, _ := filepath.Glob(filepath.Join(sample, "state", "*")); len(keys) != len(stored) {
		t.Errorf("%d files give the keys %q", len(stored), keys)
	}

	var reviewer pushReviewer // it allows all, so a denial comes from the state
	gate := newGate(t, policy, engine.WithStore(files), engine.WithReviewer(&reviewer))
	held, err := gate.Pending(t.Context())
	check(t, err)
	got, err := json.Marshal(held)
	check(t, err)
	if want := strings.TrimSpace(read(t, sample, "held.json")); string(got) != want {
		t.Errorf("the held calls are\n%s\nwant\n%s", got, want)
	}
	play(t, gate, "after.jsonl")
	if !strings.Contains(reviewer.shown, "Publish the rounding fix") {
		t.Errorf("the stored message is not among the evidence: %s", reviewer.shown)
	}
}

func testVerify(t *testing.T) {
	head := audit.WithHead(strings.TrimSpace(read(t, sample, "head.txt")))
	report, err := audit.Verify(filepath.Join(sample, "audit"), head, audit.WithPolicyDigest(func(bundle []byte) (string, error) {
		policy, err := rules.ParseBundle(bundle)
		if err != nil {
			return "", err
		}
		return policy.Digest(), nil
	}))
	check(t, err)
	if !report.Intact || report.Torn != nil || report.Policies != 2 || report.KeptHead != uint64(report.Records) {
		t.Errorf("%+v, with the problem %v", report, report.Problem)
	}
}

func testReplay(t *testing.T, policy *rules.Policy) {
	source, err := replay.Open(filepath.Join(sample, "audit"))
	check(t, err)
	summary, err := replay.Replay(t.Context(), policy, source)
	check(t, err)
	events := read(t, sample, "before.jsonl") + read(t, sample, "builtin.jsonl")
	decisions := strings.Count(events, `"type":"call"`) + strings.Count(events, `"type":"approval"`)
	if r := summary.Reproduction; r == nil || r.Decisions != decisions || r.Reproduced != decisions {
		t.Errorf("of %d decisions, got %+v", decisions, r)
	}
	if in := summary.Input; in.BadLines > 0 || in.Inexact > 0 || in.Events != len(lines(events)) {
		t.Errorf("of %d events, read %+v", len(lines(events)), in)
	}
}

// A new key fails this test until a new sample policy uses it.
func TestSamplePoliciesUseEveryKey(t *testing.T) {
	var keys, used []string
	walkPolicyKeys(t, func(path string, _ *schema) { keys = append(keys, path) })
	var collect func(path string, node *yaml.Node)
	collect = func(path string, node *yaml.Node) {
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode {
				collect(path, child)
			} else if i%2 == 0 {
				used = append(used, path+child.Value)
				collect(path+child.Value+".", node.Content[i+1])
			}
		}
	}
	paths, _ := filepath.Glob("testdata/*/policy.yaml")
	for _, path := range paths {
		_, err := rules.Load(path)
		check(t, err)
		var document yaml.Node
		check(t, yaml.Unmarshal([]byte(read(t, path)), &document))
		collect("", &document)
	}
	if unused := without(keys, used); len(unused) > 0 {
		t.Errorf("no testdata/*/policy.yaml uses %q", unused)
	}
}

// record writes the sample's state and log. The log also holds a session under the built-in policy of the day.
func record(t *testing.T, policy *rules.Policy) {
	state, logDir := filepath.Join(sample, "state"), filepath.Join(sample, "audit")
	files, err := store.OpenFiles(state)
	check(t, err)
	log, err := audit.Open(logDir)
	check(t, err)
	gate := newGate(t, policy, engine.WithStore(files), engine.WithAudit(log))
	play(t, gate, "before.jsonl")
	builtin, err := rules.Default()
	check(t, err)
	play(t, newGate(t, builtin, engine.WithAudit(log)), "builtin.jsonl")

	held, err := gate.Pending(t.Context())
	check(t, err)
	heldJSON, err := json.Marshal(held)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(sample, "held.json"), append(heldJSON, '\n'), 0o600))
	report, err := audit.Verify(logDir)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(sample, "head.txt"), []byte(report.Head+"\n"), 0o600))
	locks, _ := filepath.Glob(filepath.Join(sample, "*", "*lock"))
	for _, path := range append(locks, filepath.Join(state, "swept")) {
		check(t, os.Remove(path))
	}
}

func newGate(t *testing.T, policy *rules.Policy, options ...engine.Option) *engine.Gate {
	t.Helper()
	defaults := []engine.Option{engine.WithReviewer(&pushReviewer{denies: "/srv/vault"}), engine.WithFactRoots()}
	gate, err := engine.New(policy, append(defaults, options...)...)
	check(t, err)
	t.Cleanup(func() { check(t, gate.Close()) })
	return gate
}

// pushReviewer allows every call whose evidence lacks the text denies, and keeps what it was last shown.
type pushReviewer struct{ denies, shown string }

func (r *pushReviewer) Review(_ context.Context, request llm.Request) (llm.Review, error) {
	r.shown = fmt.Sprintf("%+v", request)
	verdict := llm.Verdict{Outcome: "allow", Risk: "low", Authorization: "high", Reason: "The user asked for this push."}
	if r.denies != "" && strings.Contains(r.shown, r.denies) {
		verdict = llm.Verdict{Outcome: "deny", Risk: "high", Authorization: "low", Prohibited: true, Reason: "The user ruled out changes."}
	}
	return llm.Review{Verdict: verdict, Model: "scripted", Attempts: 1, Requests: 1}, nil
}

// play sends a file's events, each of which says under "want" what its reply must be.
func play(t *testing.T, gate *engine.Gate, name string) {
	t.Helper()
	for i, line := range lines(read(t, sample, name)) {
		var expected struct{ Want string }
		check(t, json.Unmarshal([]byte(line), &expected))
		event, err := engine.ParseEvent([]byte(line))
		check(t, err)
		reply, err := gate.Handle(t.Context(), event)
		if got := describeReply(reply); err != nil || got != expected.Want {
			t.Errorf("%s:%d: got %q and the error %v, want %q", name, i+1, got, err, expected.Want)
		}
	}
}

func describeReply(reply engine.Reply) string {
	if turn := reply.Turn; turn != nil {
		return strings.Join(append([]string{fmt.Sprint("turn ", turn.Number)}, turn.Rules...), " ")
	}
	words := slices.Concat([]string{reply.Outcome.String()}, reply.Rules, reply.RuleErrors)
	for _, counter := range slices.Sorted(maps.Keys(reply.Counts)) {
		words = append(words, fmt.Sprintf("%s=%d", counter, reply.Counts[counter]))
	}
	for _, shadow := range reply.Shadows {
		words = append(words, "shadow:"+shadow.Rule)
	}
	if reply.Review != nil {
		words = append(words, "review:"+string(reply.Review.Status))
	}
	return strings.Join(words, " ")
}
