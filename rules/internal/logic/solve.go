package logic

import (
	"math"
	"slices"
)

// maxSteps bounds one search. A condition that takes more counts as possible.
const maxSteps = 1_000_000

// Impossible reports that the conditions cannot all hold at once.
func Impossible(conditions ...*Formula) bool {
	root := And(conditions...)
	s := search{domains: domainsOf(root), chosen: map[string]int{}, flags: map[string]bool{}}
	return !s.possible(root)
}

// Ranges returns, in order, the first value of each range of the number over which f does not change.
func (n Number) Ranges(f *Formula) []int64 {
	return domainsOf(And(f, n.AtMost(math.MaxInt64)))[n.Name].numbers
}

// domain holds the values of a subject that its questions tell apart. One past
// the last of texts stands for every other text.
type domain struct {
	texts   []string
	numbers []int64
}

func domainsOf(root *Formula) map[string]*domain {
	domains, seen := map[string]*domain{}, map[*Formula]bool{}
	var visit func(*Formula)
	visit = func(f *Formula) {
		if seen[f] {
			return
		}
		seen[f] = true
		for _, operand := range f.operands {
			visit(operand)
		}
		if domains[f.subject] == nil {
			domains[f.subject] = &domain{}
		}
		switch d := domains[f.subject]; f.kind {
		case is:
			d.texts = append(d.texts, f.text)
		case atMost:
			d.numbers = append(d.numbers, f.least)
			if f.bound >= f.least && f.bound < math.MaxInt64 {
				d.numbers = append(d.numbers, f.bound+1)
			}
		}
	}
	visit(root)
	for _, d := range domains {
		slices.Sort(d.texts)
		slices.Sort(d.numbers)
		d.texts, d.numbers = slices.Compact(d.texts), slices.Compact(d.numbers)
	}
	return domains
}

type search struct {
	domains map[string]*domain
	// chosen has a place in the domain of each subject that has a value.
	chosen map[string]int
	flags  map[string]bool
	steps  int
}

// possible tries each answer to the first question that f still depends on.
func (s *search) possible(f *Formula) bool {
	holds, open := s.value(f)
	if s.steps > maxSteps {
		return true
	}
	if open == nil {
		return holds
	}
	if open.kind == flag {
		defer delete(s.flags, open.subject)
		return slices.ContainsFunc([]bool{true, false}, func(value bool) bool {
			s.flags[open.subject] = value
			return s.possible(f)
		})
	}
	defer delete(s.chosen, open.subject)
	d := s.domains[open.subject]
	for i := range max(len(d.texts)+1, len(d.numbers)) {
		if s.chosen[open.subject] = i; s.possible(f) {
			return true
		}
	}
	return false
}

// value returns the value of f, or else a question that must be answered first.
func (s *search) value(f *Formula) (holds bool, open *Formula) {
	if s.steps++; s.steps > maxSteps {
		return false, nil
	}
	switch f.kind {
	case not:
		holds, open = s.value(f.operands[0])
		return !holds, open
	case and:
		for _, operand := range f.operands {
			holds, question := s.value(operand)
			if question == nil && !holds {
				return false, nil
			}
			if open == nil {
				open = question
			}
		}
		return true, open
	case flag:
		if holds, ok := s.flags[f.subject]; ok {
			return holds, nil
		}
		return false, f
	}
	i, ok := s.chosen[f.subject]
	switch d := s.domains[f.subject]; {
	case !ok:
		return false, f
	case f.kind == atMost:
		return d.numbers[i] <= f.bound, nil
	case f.kind == is:
		return i < len(d.texts) && d.texts[i] == f.text, nil
	case i < len(d.texts):
		return f.accepts(d.texts[i]), nil
	default:
		return s.value(Flag(f.subject + "." + f.text))
	}
}
