// Score measures a policy's whitelists on a file of shell commands. It runs none of them.
//
//	go run ./examples/score [-v] [-policy FILE] COMMANDS.jsonl
//
// Each line is an object with "shell" (bash or powershell), "command" and,
// optionally, "label" (read_only, persistent or runs_code). The exit status is
// 1 if a command that is not labelled read_only was judged read-only.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/celgate/celgate/rules"
)

func main() {
	log.SetFlags(0)
	policyFile := flag.String("policy", "builtin:default", "the policy to measure")
	verbose := flag.Bool("v", false, "show each false flag and opaque command, with its cause")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Print("usage: score [-v] [-policy FILE] COMMANDS.jsonl")
		os.Exit(2)
	}
	result, err := scoreFile(*policyFile, flag.Arg(0))
	if err != nil {
		log.Print(err)
		os.Exit(2)
	}
	fmt.Print(result.report(*verbose))
	if len(result.misses) > 0 {
		os.Exit(1)
	}
}

func scoreFile(policyFile, path string) (*score, error) {
	policy, err := rules.Load(policyFile)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	result := newScore()
	decoder := json.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	for number := 1; ; number++ {
		var r row
		err := decoder.Decode(&r)
		if errors.Is(err, io.EOF) {
			return result, nil
		}
		if err == nil {
			err = result.add(policy, r)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: record %d: %w", path, number, err)
		}
	}
}
