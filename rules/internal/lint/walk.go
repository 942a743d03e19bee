package lint

import (
	"fmt"
	"reflect"

	"github.com/celgate/celgate/rules/internal/lang"
	"github.com/celgate/celgate/rules/internal/load/yamlfile"
	"github.com/celgate/celgate/rules/internal/model"
)

// written is an expression or a message, with the key that holds it.
type written struct {
	key string
	// owner names its rule or tier in a message. A setting has none.
	owner string
	reach lang.Reach
	// expr is zero for a message.
	expr model.Expr
}

// writtenIn returns all the CEL in a part of the model.
func writtenIn(v reflect.Value, key, owner string) (all []written) {
	switch value := v.Interface().(type) {
	case model.Expr:
		if value.Program != nil {
			all = append(all, written{key, owner, value.Program.Reach, value})
		}
	case model.Text:
		if value.Template != nil {
			all = append(all, written{key: key, owner: owner, reach: value.Template.Reach})
		}
	case []model.Tier:
		for _, tier := range value {
			all = append(all, writtenIn(reflect.ValueOf(tier), key, fmt.Sprintf("tier %q", tier.ID))...)
		}
	default:
		if v.Kind() == reflect.Struct {
			for _, field := range yamlfile.Fields(v.Type()) {
				all = append(all, writtenIn(v.FieldByIndex(field.Index), field.Key, owner)...)
			}
		}
	}
	return all
}

func common(rule reflect.Value) model.Rule { return rule.FieldByName("Rule").Interface().(model.Rule) }

func writtenInRule(rule reflect.Value) []written {
	return writtenIn(rule, "", fmt.Sprintf("rule %q", common(rule).ID))
}
