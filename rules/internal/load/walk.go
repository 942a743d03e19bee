package load

import (
	"iter"
	"reflect"

	"github.com/celgate/celgate/rules/internal/lang"
	"github.com/celgate/celgate/rules/internal/model"
)

// Settings gives each setting of a policy, by its dotted name.
func Settings(policy *model.Policy) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for _, s := range settings(policy) {
			if !yield(s.name, s.value) {
				return
			}
		}
	}
}

// Rules gives each rule in force, with the key of its section.
func Rules(policy *model.Policy) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for _, section := range documentFields() {
			if !isRuleSection(section) {
				continue
			}
			list := reflect.ValueOf(policy).Elem().FieldByName(section.Name)
			for i := range list.Len() {
				if !yield(section.Key, list.Index(i)) {
					return
				}
			}
		}
	}
}

// Payload returns the Go value of a var.
func Payload(value lang.Value) reflect.Value { return reflect.ValueOf(payload(&value)).Elem() }
