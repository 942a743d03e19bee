package engine_test

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/celgate/celgate/engine"
)

// BenchmarkCheck times one decision of the default policy, shell parsing
// included. "write" has a message before every tenth call, whose time it
// shares; the others run in one endless turn, the state's worst case.
func BenchmarkCheck(b *testing.B) {
	for _, bb := range []struct {
		name, command string
		turnLength    int
	}{
		{"read", "git status --short", 0},
		{"write", "mkdir -p build/out", 10},
		{"pipeline", "git log --oneline -20 | grep -i fix | head -n 5", 0},
		{"ask", "mkdir -p build/out", 0},
	} {
		b.Run(bb.name, func(b *testing.B) {
			a, call := newAgent(b, ""), bash("", bb.command)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if bb.turnLength > 0 && i%bb.turnLength == 0 {
					a.say("go on")
				}
				call.ID = strconv.Itoa(i)
				if _, err := a.session.Check(context.Background(), call); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkSeparateSessions shows how throughput scales: run it with -cpu 1,2.
func BenchmarkSeparateSessions(b *testing.B) {
	gate := newAgent(b, "").gate
	var sessions atomic.Int64
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		session, call := gate.Session(strconv.FormatInt(sessions.Add(1), 10)), bash("", "git status --short")
		for pb.Next() {
			if d, err := session.Check(context.Background(), call); d.Outcome != engine.Pass {
				b.Error(d, err)
				return
			}
		}
	})
}
