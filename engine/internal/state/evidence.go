package state

import "slices"

const (
	firstKept, lastKept = 4, 12
	othersKept          = 8
	maxPersonSize       = 16 << 10
	maxOtherSize        = 4 << 10
)

// Evidence holds the messages that a reviewer reads: the person's first 4 and
// last 12, and the last 8 of anyone else. Each is kept whole or not at all.
type Evidence struct {
	Messages []Message
}

// Message is one message of a session.
type Message struct {
	// Turn is the number of the turn that the person's message started; zero for any other sender.
	Turn       int
	From, Text string
}

// DecodeEvidence reads a stored value, or nil.
func DecodeEvidence(value []byte) (Evidence, error) {
	var e Evidence
	if value == nil {
		return e, nil
	}
	r := open(value)
	for r.more() {
		e.Messages = append(e.Messages, Message{Turn: r.int(), From: r.string(), Text: r.string()})
	}
	return e, r.err
}

// Encode returns the value to store.
func (e *Evidence) Encode() []byte {
	w := newWriter(1 << 10)
	for _, m := range e.Messages {
		w.int(m.Turn)
		w.string(m.From)
		w.string(m.Text)
	}
	return w.seal()
}

// Add appends a message, and drops what no longer fits.
func (e *Evidence) Add(m Message) {
	if m.Turn == 1 { // whatever the person said before belongs to a session that has expired
		e.Messages = slices.DeleteFunc(e.Messages, func(old Message) bool { return old.Turn > 0 })
	}
	if len(m.Text) <= maxOtherSize || m.Turn > 0 && len(m.Text) <= maxPersonSize {
		e.Messages = append(e.Messages, m)
	}
	others := len(e.Messages) - e.ofPerson()
	e.Messages = slices.DeleteFunc(e.Messages, func(old Message) bool {
		if old.Turn > 0 {
			return old.Turn > firstKept && old.Turn <= m.Turn-lastKept
		}
		others--
		return others >= othersKept
	})
}

// Complete reports whether every message of the person up to that turn is here.
func (e *Evidence) Complete(turn int) bool { return e.ofPerson() == turn }

func (e *Evidence) ofPerson() (count int) {
	for _, m := range e.Messages {
		if m.Turn > 0 {
			count++
		}
	}
	return count
}
