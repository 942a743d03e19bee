package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

var commandsFile = flag.String("commands", "", `JSON lines with "command" and "shell", for BenchmarkCommands`)

// bashCommands returns those of the -commands file, or else a few everyday ones.
func bashCommands(b *testing.B) (commands []string) {
	if *commandsFile == "" {
		return everyday
	}
	data, err := os.ReadFile(*commandsFile)
	if err != nil {
		b.Fatal(err)
	}
	for lines := json.NewDecoder(bytes.NewReader(data)); lines.More(); {
		var row struct{ Shell, Command string }
		if err := lines.Decode(&row); err != nil {
			b.Fatal(err)
		}
		if row.Shell != "powershell" {
			commands = append(commands, row.Command)
		}
	}
	return commands
}

// BenchmarkCommands reports the time of a whole Check under the default policy
// as a ratio to that of parsing the same bash with mvdan.cc/sh alone: with a new
// parser for each command, and with one that is reused. A turn has ten calls.
func BenchmarkCommands(b *testing.B) {
	commands, a, reused := bashCommands(b), newAgent(b, ""), syntax.NewParser()
	jobs := []func(command string){
		func(command string) { _, _ = syntax.NewParser().Parse(strings.NewReader(command), "") },
		func(command string) { _, _ = reused.Parse(strings.NewReader(command), "") },
		func(command string) {
			if _, err := a.session.Check(context.Background(), bash("", command)); err != nil {
				b.Fatal(err)
			}
		},
	}
	var spent [3]time.Duration
	for b.Loop() {
		for turn := range slices.Chunk(commands, 10) {
			a.say("go on")
			for i, job := range jobs {
				start := time.Now()
				for _, command := range turn {
					job(command)
				}
				spent[i] += time.Since(start)
			}
		}
	}
	b.ReportMetric(float64(spent[2].Nanoseconds())/float64(b.N*len(commands)), "ns/check")
	b.ReportMetric(float64(spent[2])/float64(spent[0]), "check/parse")
	b.ReportMetric(float64(spent[2])/float64(spent[1]), "check/reused-parser")
}
