package local

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/celgate/celgate/cmd/celgate/internal/folders"
)

// missedMarks names the files that say a message of the session was missed. They
// are empty, to fit on a full disk; the second is for a home that is read-only.
func missedMarks(session string) []string {
	state, err := folders.State()
	if err != nil {
		return nil // no gate opens either
	}
	name := fmt.Sprintf("celgate-%x.missed", sha256.Sum256([]byte(state+"\x00"+session)))
	return []string{filepath.Join(state, name), filepath.Join(os.TempDir(), name)}
}

// NoteMissed tells later processes that a message of the person was not
// recorded, so that the last turn's release does not outlive it.
func NoteMissed(session string) {
	for _, mark := range missedMarks(session) {
		if file, err := os.OpenFile(mark, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil || os.IsExist(err) {
			_ = file.Close()
			return
		}
	}
}

// CatchUp ends the session's turn if an earlier process missed a message. If the
// store still fails, the turn is over for this gate, and the mark stays for the next.
func (g *Gate) CatchUp(ctx context.Context, session string) {
	for _, mark := range missedMarks(session) {
		if _, err := os.Lstat(mark); err == nil && g.Session(session).Missed(ctx) == nil {
			_ = os.Remove(mark)
		}
	}
}
