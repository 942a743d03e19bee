package propertytest

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"pgregory.net/rapid"

	"github.com/celgate/celgate/cmd/celgate/internal/cli"
)

var times = flag.Int("times", 1, "try each property on this many times its usual number of cases")

func TestMain(m *testing.M) {
	// The command line is parsed later, and overrides these.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){"celgate": func() { os.Exit(cli.Run(context.Background(), os.Args[1:])) }})
}

// check tries a property on so many cases. rapid has one setting for all, so no test here is parallel.
func check(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	must(t, flag.Set("rapid.checks", strconv.Itoa(cases**times)))
	rapid.Check(t, property)
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func oneOf[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

// tally counts what the cases came across, to show that a property did not hold for want of trying.
type tally map[string]int

func (seen tally) require(t *testing.T, kinds ...string) {
	t.Helper()
	t.Log(seen)
	for _, kind := range kinds {
		if seen[kind] == 0 {
			t.Errorf("no case had %q", kind)
		}
	}
}

// asJSON gives a line for each value.
func asJSON[T any](t *rapid.T, values ...T) string {
	var text strings.Builder
	for _, value := range values {
		must(t, json.NewEncoder(&text).Encode(value))
	}
	return text.String()
}
