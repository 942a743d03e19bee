package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"unicode"

	"github.com/celgate/celgate/engine"
)

// person is whoever sits at the terminal.
type person struct {
	in  *bufio.Scanner
	out io.Writer
}

func newPerson(in io.Reader, out io.Writer) *person { return &person{bufio.NewScanner(in), out} }

// approve is the gate's way to ask. The command has just been shown; anything but a yes refuses it.
func (p *person) approve(_ context.Context, _ engine.Call, decision engine.Decision) (bool, error) {
	p.tell(decision.Reason)
	answer, _ := p.ask("Run it? [y/N] ")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), p.in.Err()
}

// ask reports false once the input has ended.
func (p *person) ask(prompt string) (answer string, ok bool) {
	p.write(prompt)
	ok = p.in.Scan()
	return strings.TrimSpace(p.in.Text()), ok
}

func (p *person) tell(text string) { p.write(text + "\n") }

// write drops control characters, with which a model could redraw the question.
func (p *person) write(text string) {
	_, _ = io.WriteString(p.out, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text))
}
