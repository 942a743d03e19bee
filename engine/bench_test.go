package engine_test

import (
	"context"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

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

// BenchmarkReviewerOn reports what a call that needs no review costs with the
// reviewer on, which remembers it as evidence, as a ratio to its cost with it off.
func BenchmarkReviewerOn(b *testing.B) {
	agents := []*agent{newAgent(b, ""), newAgent(b, enforcing)}
	var spent [2]time.Duration
	for b.Loop() {
		for i, a := range agents {
			start := time.Now()
			for _, command := range everyday {
				if _, err := a.session.Check(context.Background(), confined("", command)); err != nil {
					b.Fatal(err)
				}
			}
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "on/off")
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

// everyday is a mix like an agent's: mostly reads, some of them pipelines.
var everyday = []string{
	"git status --short",
	"git log --oneline -20 | grep -i fix | head -n 5",
	"cd internal/api && grep -rn 'func New' . | head -20",
	"sed -n '120,180p' internal/api/server.go",
	"find . -name '*.go' | xargs wc -l | sort -n | tail -3",
	"cat go.mod",
	"ls -la cmd docs 2>/dev/null",
	"go test ./internal/... 2>&1 | tail -30",
	"mkdir -p build && cp config.yaml build/",
	"git add -A && git commit -m 'Handle an empty list'",
}

// BenchmarkPacks decides the same commands under a small whitelist and under
// the built-in packs, taking turns, and reports each as a ratio to the first.
func BenchmarkPacks(b *testing.B) {
	small, err := os.ReadFile("testdata/small.yaml")
	if err != nil {
		b.Fatal(err)
	}
	agents := []*agent{
		newAgent(b, strings.Replace(string(small), "version: 1\n", "", 1)),
		newAgent(b, ""),
		newAgent(b, "extends: [builtin:default, builtin:safety, builtin:dev-loop]"),
	}
	var spent [3]time.Duration
	for b.Loop() {
		for i, a := range agents {
			a.say("go on")
			start := time.Now()
			for _, command := range everyday {
				if _, err := a.session.Check(context.Background(), bash("", command)); err != nil {
					b.Fatal(err)
				}
			}
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(spent[0].Nanoseconds())/float64(b.N*len(everyday)), "small-ns/decision")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "default/small")
	b.ReportMetric(float64(spent[2])/float64(spent[0]), "all/small")
}
