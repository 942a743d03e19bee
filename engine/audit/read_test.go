package audit

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestReadNamesBadLinesAndGoesOn(t *testing.T) {
	l := fill(t, open(t), 2)
	path := paths(t, l)[0]
	editLines(t, path, func(l []string) []string {
		return []string{l[0], "oops\n", "\n", "{}\n", `{"format":2,"seq":"new"}` + "\n", strings.Repeat("x", MaxRecordSize) + "\n", l[1]}
	})
	want := []string{"1", ":2: not an audit record", ":4: not an audit record", ":5: the record has format 2", ":6: the record is larger", "2"}
	for _, from := range []string{l.dir, path} {
		var got []string
		for r, err := range Read(from) {
			if got = append(got, fmt.Sprint(r.Seq)); err != nil {
				got[len(got)-1] = strings.TrimPrefix(err.Error(), path)
			}
		}
		if !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Errorf("Read(%s) = %q", from, got)
		}
	}
}

func TestFollow(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	l := fill(t, open(t, WithFileSize(threeToAFile)), 7)
	if last, err := LastSeq(l.dir); last != 7 {
		t.Errorf("LastSeq = %d, %v", last, err)
	}
	next, stop := iter.Pull2(Follow(ctx, l.dir, 5))
	defer stop()
	expect := func(from, to uint64) {
		t.Helper()
		for seq := from; seq <= to; seq++ {
			if r, err, ok := next(); r.Seq != seq {
				t.Fatalf("got record %d, %v, %t; want %d", r.Seq, err, ok, seq)
			}
		}
	}
	rewrite(t, paths(t, l)[2], func(text string) string { return text + `{"format":1,"se` })
	expect(5, 7)
	fill(t, l, 6)
	expect(8, 13)

	must(t, os.RemoveAll(l.dir))
	fill(t, l, 2)
	expect(1, 2)
	cancel()
	if r, err, ok := next(); ok {
		t.Errorf("after the context ended, got %+v, %v", r, err)
	}
}

// Whatever a file holds, reading it ends, the next record is written and found,
// and a log that was intact stays so.
func FuzzLog(f *testing.F) {
	good, err := os.ReadFile(paths(f, fill(f, open(f), 2))[0])
	must(f, err)
	for _, seed := range []string{"", "\n", "\ufeff", "{}", "null\n", "\x00\x00", `{"format":1,"seq":`} {
		f.Add([]byte(seed))
		f.Add(append(slices.Clone(good), seed...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		l := open(t)
		must(t, os.Mkdir(l.dir, 0o700))
		must(t, os.WriteFile(filepath.Join(l.dir, fileName(1, time.Now())), data, 0o600))
		before, _ := Verify(l.dir)
		must(t, l.Append(t.Context(), Record{Type: "the newest"}))
		found, bad := false, 0
		for r, err := range Read(l.dir) {
			if found = found || r.Type == "the newest"; err != nil {
				bad++
			}
		}
		after, _ := Verify(l.dir)
		if !found || before.Intact && !after.Intact || after.Intact && bad > 0 {
			t.Errorf("found: %t; %d bad lines; before: %+v; after: %+v", found, bad, before.Problem, after.Problem)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const records = 10_000
	l := open(b)
	for range records {
		must(b, l.Append(b.Context(), sample(strings.Repeat("x", 400))))
	}
	for name, read := range map[string]func() error{
		"read": func() error {
			for _, err := range Read(l.dir) {
				if err != nil {
					return err
				}
			}
			return nil
		},
		"verify": func() error { _, err := Verify(l.dir); return err },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(b, read())
			}
			b.ReportMetric(float64(b.N*records)/b.Elapsed().Seconds(), "records/s")
		})
	}
}
