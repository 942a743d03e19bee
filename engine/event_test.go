package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/celgate/celgate/engine"
)

func TestParseEventRefuses(t *testing.T) {
	for line, want := range map[string]string{
		``:                                       "JSON object",
		`null`:                                   "JSON object",
		`{"tool":"bash","args":{}}`:              `"type" is ""`,
		`{"type":"Call"}`:                        `"type" is "Call"`,
		`{"type":"call","calls":[{"cmd":"ls"}]}`: `needs "tool" and "args"`,
		`{"type":"call","tool":"bash","args":null}`: `needs "tool" and "args"`,
		`{"type":"call","tool":"bash","args":"ls"}`: `"args" cannot be a JSON string`,
		`{"type":"call","tool":"ba`:                 "invalid JSON",
		`{"type":"message"}}`:                       "text follows",
		`{"type":"message","from":"human"}`:         "unknown sender",
		`{"type":"approval"}`:                       `needs "id"`,
		`{"type":"answer","id":"1"}`:                `"approve"`,
		strings.Repeat(" ", engine.MaxEventSize+1):  "16 MiB",
	} {
		_, err := engine.ParseEvent([]byte(line))
		contains(t, fmt.Sprint(err), want)
	}
}

func TestHandle(t *testing.T) {
	a := newAgent(t, `
guards: [{id: drop, when: "call.tool == 'drop_row'", action: ask, message: "Drop {{call.arg('row')}}?"}]
counters: [{id: writes, when: call.persistent, tiers: [{id: remind, when: "true", message: "write {{count}}"}]}]`)
	const drop = `{"type":"call","id":"%s","tool":"drop_row","args":{"row":%s}}`
	for _, step := range [][2]string{
		{"\uFEFF" + `{"type":"message","text":"tidy up"}` + "\r\n", `{"type":"message","outcome":"pass","turn":{"number":1}}`},
		{
			`{"type":"call","id":"1","tool":"bash","args":{"command":"touch a"}}`,
			`{"type":"call","id":"1","outcome":"pass","effect":"persistent","counts":{"writes":1},"notice":"write 1","rules":["writes/remind"]}`,
		},
		{`{"type":"approval","id":"1"}`, `{"type":"approval","id":"1","outcome":"pass"}`},
		{`{"type":"result","id":"1"}`, `{"type":"result","id":"1","outcome":"pass","notice":"write 1"}`},
		{fmt.Sprintf(drop, "2", "9007199254740993"), `"reason":"Drop 9007199254740993?"`},
		{`{"type":"answer","id":"2","approve":true}`, `"outcome":"pass"`},
		{fmt.Sprintf(drop, "3", "9007199254740992"), `"outcome":"ask"`},
		{fmt.Sprintf(drop, "4", "9007199254740993"), `"outcome":"pass"`},
		{`{"type":"answer","id":"2","approve":true}`, `"outcome":"deny","error":"no call is waiting`},
	} {
		event, err := engine.ParseEvent([]byte(step[0]))
		a.must(err)
		reply, err := a.gate.Handle(t.Context(), event)
		equal(t, "has an error", reply.Error != "", err != nil)
		got, err := json.Marshal(reply)
		a.must(err)
		contains(t, string(got), step[1])
	}
}

func TestOutcomeText(t *testing.T) {
	equal(t, "zero decision", engine.Decision{}.Outcome, engine.Deny)
	var outcomes []engine.Outcome
	equal(t, "error", json.Unmarshal([]byte(`["deny","ask","pass","allow"]`), &outcomes), nil)
	equal(t, "outcomes", [4]engine.Outcome(outcomes), [4]engine.Outcome{engine.Deny, engine.Ask, engine.Pass, engine.Allow})
	err := outcomes[3].UnmarshalText([]byte("yes"))
	contains(t, fmt.Sprint(err), "unknown outcome")
	equal(t, "after an error", outcomes[3], engine.Deny)
}
