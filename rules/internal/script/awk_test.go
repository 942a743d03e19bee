package script_test

import (
	"slices"
	"testing"

	"github.com/celgate/celgate/rules/internal/script"
)

var awkReaders = []string{
	"", "NR > 1", "$1 > 2 || $2 >= 3 {print}", `{print "a > b | c", ($1 > 2)}`, "/a|b>c/", `/system\/|/`, `$0 ~ /[/|]/`,
	"{print $1 / 2; x = $2 > 1}", "{print a[$1 > 0]}", "{print}\n$1 > 2", "{print $1\nif ($1 > 2) n++}", "{n++ / 2}",
	`{printf("%d\n", $1 > 2)}`, `{while ((getline line < "a") > 0) print line}`, "{print} # > a | b", `{print "\">"}`,
	"{subsystem = 1.5e3 / 2}", "{print /a|b/ ? 1 : 0}", "{x /= 2}\r\n", "{print length / 2}",
}

func TestAwk(t *testing.T) {
	for _, text := range awkReaders {
		if got := script.Awk(text); got.Unclear || len(got.Writes) > 0 {
			t.Errorf("%q only reads, got %+v", text, got)
		}
	}
	for _, text := range []string{
		`{print > "out"}`, `{printf("%s", $1) >> "out"}`, "{print $1,\n$2 > \"out\"}", "{print $1 \\\n > \"out\"}",
		`{x = a / 2; print > "out"; y = b / 2}`, `/"/ {print > "out"} /"/`, `/#/ {print > "out"}`, "{print $1, # note\n$2 > \"out\"}",
		`{if (a) print 1; else print > "out"}`, `{x = (a) / 2; print > "out"; y = a[1] / 2}`,
	} {
		if got := script.Awk(text); got.Unclear || !slices.Equal(got.Writes, []string{"out"}) {
			t.Errorf("%q writes out, got %+v", text, got)
		}
	}
	for _, text := range []string{
		"{print > $1}", `{print > "/dev/stderr" $1}`, `{print | "sort"}`, `{"date" | getline now}`, `{print |& "cat"}`,
		`{system ("date")}`, `{x = 1system("date")}`, `@load "rwarray"`, `@include "a"`, `{f = "sys" "tem"; @f("date")}`,
		`{if (a) /"/; print > b; /"/}`, `{print "a}`, "/a", "{print (1}", "{print 1)}",
	} {
		if got := script.Awk(text); !got.Unclear {
			t.Errorf("%q is unclear, got %+v", text, got)
		}
	}
}

func FuzzAwk(f *testing.F) {
	for _, text := range awkReaders {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !script.Awk(text + "\n\n{system(1)}").Unclear {
			t.Errorf("%q hides the action after it", text)
		}
	})
}
