package state

import "github.com/celgate/celgate/engine/internal/fingerprint"

// Seen is what a reviewer saw of the files. It holds none of their content.
type Seen struct {
	Cwd, Workspace string
	Looks          []Look
}

// Look is one fact check, and the digest of its result.
type Look struct {
	Tool, Path string
	Result     fingerprint.Digest
}

// Encode returns the value of [Record.Seen], which is empty if nothing was looked at.
func (s *Seen) Encode() string {
	if len(s.Looks) == 0 {
		return ""
	}
	var w writer
	w.string(s.Cwd)
	w.string(s.Workspace)
	for _, look := range s.Looks {
		w.string(look.Tool)
		w.string(look.Path)
		w.raw(look.Result[:])
	}
	return string(w)
}

// DecodeSeen reads what [Seen.Encode] wrote.
func DecodeSeen(value string) Seen {
	r := reader{rest: []byte(value)}
	s := Seen{Cwd: r.string(), Workspace: r.string()}
	for r.more() {
		s.Looks = append(s.Looks, Look{Tool: r.string(), Path: r.string(), Result: r.digest()})
	}
	return s
}
