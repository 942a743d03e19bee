package script

import "strings"

// Awk returns the effects of an awk program.
func Awk(program string) Effects {
	s := awkScanner{cursor: cursor{program}}
	for s.span(blanks); !s.done(); s.span(blanks) {
		if !s.token() {
			return Effects{Writes: s.writes, Unclear: true}
		}
	}
	return Effects{Writes: s.writes, Unclear: len(s.open) > 0}
}

// awkToken is as much of a token as decides the meaning of the next.
type awkToken int

const (
	// After an operator, "/" opens a regex and a statement outlasts its line.
	awkOperator awkToken = iota
	// After a value, "/" divides.
	awkValue
	// A keyword is like an operator, but may end a statement.
	awkKeyword
	// A control keyword has a condition in parentheses.
	awkControl
	// After these, awks disagree on what "/" is.
	awkAmbiguous
)

type awkScanner struct {
	cursor
	last awkToken
	// open holds, for each open bracket, what its closing one will count as.
	open []awkToken
	// printing reports a print statement, which began inside printDepth brackets.
	printing   bool
	printDepth int
	writes     []string
}

// token reads one token, and reports whether the program's effects are still clear.
func (s *awkScanner) token() bool {
	switch {
	case s.accept("\\\n"), s.accept("\\\r\n"):
	case s.accept("#"):
		s.until("\n")
	case s.at(letters + digits):
		return s.word(s.span(letters + digits))
	case s.accept("++"), s.accept("--"), s.accept("."):
		s.last = awkValue
	case s.accept("||"), s.accept(">="):
		s.last = awkOperator
	default:
		return s.symbol(s.take(1))
	}
	return true
}

func (s *awkScanner) word(word string) bool {
	s.last = awkValue
	switch word {
	case "system", "extension":
		return false
	case "print", "printf":
		s.last, s.printing, s.printDepth = awkKeyword, true, len(s.open)
	case "if", "while", "for":
		s.last = awkControl
	case "do", "else", "exit", "return", "in":
		s.last = awkKeyword
	case "getline":
		s.last = awkAmbiguous
	case "case":
		// A keyword in gawk, whose patterns follow it, and a variable elsewhere.
		s.last = awkAmbiguous
	}
	// A name may follow a number with no space between them.
	return word[0] > '9' || !strings.Contains(word, "system") && !strings.Contains(word, "print")
}

func (s *awkScanner) symbol(symbol string) bool {
	before := s.last
	s.last = awkOperator
	switch symbol {
	case `"`:
		s.last = awkValue
		return s.quoted(`"`)
	case "/":
		if before == awkValue {
			return true
		}
		s.last = awkValue
		return before != awkAmbiguous && s.regex("/", true)
	case "(", "[":
		closing := awkValue
		if before == awkControl {
			closing = awkAmbiguous
		}
		s.open = append(s.open, closing)
	case ")", "]":
		if len(s.open) == 0 {
			return false
		}
		s.last, s.open = s.open[len(s.open)-1], s.open[:len(s.open)-1]
		s.printing = s.printing && len(s.open) >= s.printDepth
	case "\n":
		s.printing = s.printing && (before == awkOperator || len(s.open) > s.printDepth)
	case ";", "}":
		s.printing = false
	case ">":
		return !s.printing || len(s.open) > s.printDepth || s.output()
	default:
		// What is left out: "|" is a pipe, and "@" loads code or calls a function by name.
		return strings.Contains("{,<=!~?:&+-*%^$", symbol)
	}
	return true
}

// output reads the target of a redirection, which is clear only if it is one plain string.
func (s *awkScanner) output() bool {
	s.accept(">")
	s.span(blanks)
	if !s.accept(`"`) {
		return false
	}
	name := s.until("\"\\\n")
	if !s.accept(`"`) {
		return false
	}
	s.span(blanks)
	if !s.done() && !s.at("\n;}#") {
		return false
	}
	s.last, s.writes = awkValue, append(s.writes, name)
	return true
}
