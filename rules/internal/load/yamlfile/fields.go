package yamlfile

import (
	"reflect"
	"strings"
	"sync"

	"github.com/celgate/celgate/rules/internal/model"
)

// Field is a key that a mapping may have.
type Field struct {
	reflect.StructField
	Key      string
	Required bool
}

var fieldsByType sync.Map

// Fields returns the keys of a struct type, those of inline structs included.
// The result is shared, and must not be changed.
func Fields(t reflect.Type) []Field {
	if cached, ok := fieldsByType.Load(t); ok {
		return cached.([]Field)
	}
	var fields []Field
	for _, field := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" {
			fields = append(fields, Field{field, key, field.Tag.Get("required") == "true"})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// IsGroup reports whether values of a type are written as a mapping of fixed keys.
func IsGroup(t reflect.Type) bool { return t.Kind() == reflect.Struct && len(Fields(t)) > 0 }

// MayBeBlank reports whether the key with no value counts as left out. It does
// not where that would change what a rule means, as a blank `program` would.
func (f Field) MayBeBlank() bool {
	if f.Required || f.Type == reflect.TypeFor[model.Names]() {
		return false
	}
	switch f.Type.Kind() {
	case reflect.Slice, reflect.Map:
		return true
	case reflect.String:
		return f.Tag.Get("enum") == ""
	default:
		return IsGroup(f.Type)
	}
}
