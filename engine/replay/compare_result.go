package replay

import (
	"time"

	"github.com/celgate/celgate/engine"
)

// WouldBeReviewed stands in place of an outcome where a review is due and none was recorded.
const WouldBeReviewed = "would be reviewed"

// Comparison is what two versions of a policy make of the same recorded sessions.
type Comparison struct {
	Input Input `json:"input"`
	Old   Tally `json:"old"`
	New   Tally `json:"new"`
	// Changed counts the decisions that differ. Groups has them, the largest group first.
	Changed int     `json:"changed"`
	Groups  []Group `json:"groups"`
}

// Input describes what a [Source] held.
type Input struct {
	Files    int `json:"files"`
	Sessions int `json:"sessions"`
	// Turns counts the person's messages.
	Turns  int `json:"turns"`
	Calls  int `json:"calls"`
	Events int `json:"events"`
	// From and To are the earliest and latest time of an event.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// Inexact counts the records that a replay may misjudge, because a secret
	// was taken out, content was dropped, or the gate's state had failed.
	Inexact int `json:"inexact"`
	// Scripts counts the scripts of Codex for which its transcripts show no call.
	Scripts int `json:"scripts,omitempty"`
	// Forgotten counts the sessions whose state was dropped early, to bound memory.
	Forgotten int `json:"forgotten,omitempty"`
	// Skipped names the files in folders that are of no known kind.
	Skipped []string `json:"skipped,omitempty"`
	// BadLines counts what could not be read. Problems names the first of it.
	BadLines int       `json:"bad_lines"`
	Problems []Problem `json:"problems,omitempty"`
}

// Problem is a line that could not be read, or a whole file if Line is 0.
type Problem struct {
	File  string `json:"file"`
	Line  int    `json:"line,omitempty"`
	Cause string `json:"cause"`
}

// Tally is what one policy did.
type Tally struct {
	// Policy is its digest.
	Policy string `json:"policy"`
	// These five add up to the calls.
	Allow           int `json:"allow"`
	Pass            int `json:"pass"`
	Ask             int `json:"ask"`
	Deny            int `json:"deny"`
	WouldBeReviewed int `json:"would_be_reviewed"`
	// Counted is the number of calls that raised a counter.
	Counted int `json:"counted"`
	// Prompts is how often the gate asked a person, at a call or at its approval.
	Prompts int `json:"prompts"`
	// Reviews is how often it called the reviewer. Unrecorded is the part with no verdict to reuse.
	Reviews    int `json:"reviews"`
	Unrecorded int `json:"unrecorded_reviews"`
}

// Group is the changed decisions that share their rules and their transition.
type Group struct {
	Old      Ruling    `json:"old"`
	New      Ruling    `json:"new"`
	Count    int       `json:"count"`
	Examples []Example `json:"examples"`
}

// Ruling is a decision without its counts and its words.
type Ruling struct {
	// Outcome is "allow", "pass", "ask", "deny" or [WouldBeReviewed].
	Outcome string `json:"outcome"`
	// Rules names the guards, tiers and escalations that applied, joined by ", ".
	Rules   string `json:"rules,omitempty"`
	Counted bool   `json:"counted,omitempty"`
	// Review is the status of the review, or [WouldBeReviewed] for an observed one that was not recorded.
	Review string `json:"review,omitempty"`
}

// String gives the ruling in a few words, such as "ask (writes/limit)".
func (r Ruling) String() string {
	text := r.Outcome
	if r.Rules != "" {
		text += " (" + r.Rules + ")"
	} else if r.Counted {
		text += ", counted"
	}
	switch r.Review {
	case "":
		return text
	case WouldBeReviewed:
		return text + ", " + r.Review
	}
	return text + ", review " + r.Review
}

// Example is one recorded call. Its texts are the agent's: escape them before showing them.
type Example struct {
	File    string    `json:"file"`
	Line    int       `json:"line"`
	Session string    `json:"session,omitempty"`
	Time    time.Time `json:"time,omitzero"`
	// Type is that of a call, or of its approval.
	Type engine.EventType `json:"type"`
	Tool string           `json:"tool"`
	// Text is the command or else the arguments, without secrets, and cut if it is long.
	Text    string `json:"text"`
	Inexact bool   `json:"inexact,omitempty"`
}
