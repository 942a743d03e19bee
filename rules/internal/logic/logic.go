// Package logic decides whether a condition can hold. It takes questions about
// different subjects to be independent, so "it cannot" is certain, and "it can" is not.
package logic

import "math"

type kind int

const (
	and kind = iota
	not
	flag
	is
	matches
	atMost
)

// Formula is a condition, reduced to questions about subjects such as "call.tool".
type Formula struct {
	kind     kind
	operands []*Formula

	subject string
	// text is the value that `is` asks about, or the name of the test of `matches`.
	text    string
	accepts func(string) bool
	// bound is that of `atMost`, and least is the lowest value of its subject.
	bound, least int64
}

// Constant always has the value.
func Constant(value bool) *Formula {
	if value {
		return And()
	}
	return Not(And())
}

// And holds if all of its operands do.
func And(operands ...*Formula) *Formula { return &Formula{kind: and, operands: operands} }

// Not holds if its operand does not.
func Not(operand *Formula) *Formula { return &Formula{kind: not, operands: []*Formula{operand}} }

// Or holds if one of its operands does.
func Or(operands ...*Formula) *Formula {
	negated := make([]*Formula, len(operands))
	for i, operand := range operands {
		negated[i] = Not(operand)
	}
	return Not(And(negated...))
}

// Flag is a condition of which nothing is known but that it equals others of its name.
func Flag(name string) *Formula { return &Formula{kind: flag, subject: name} }

// Is holds if the subject is the text.
func Is(subject, text string) *Formula { return &Formula{kind: is, subject: subject, text: text} }

// Matches holds if the subject passes a test. Tests of one name must be the same.
func Matches(subject, name string, accepts func(string) bool) *Formula {
	return &Formula{kind: matches, subject: subject, text: name, accepts: accepts}
}

// Number is a subject whose value is a whole number.
type Number struct {
	Name  string
	Least int64
}

// AtMost holds if the number is bound or less.
func (n Number) AtMost(bound int64) *Formula {
	return &Formula{kind: atMost, subject: n.Name, bound: bound, least: n.Least}
}

// Below holds if the number is less than bound.
func (n Number) Below(bound int64) *Formula {
	if bound == math.MinInt64 {
		return Constant(false)
	}
	return n.AtMost(bound - 1)
}

// Is holds if the number has the value.
func (n Number) Is(value int64) *Formula { return And(n.AtMost(value), Not(n.Below(value))) }
