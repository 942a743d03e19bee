package fingerprint_test

import (
	"encoding/json"
	"testing"

	"github.com/celgate/celgate/engine/internal/fingerprint"
)

type object = map[string]any

func nested(depth int, leaf any) object {
	for range depth {
		leaf = []any{leaf}
	}
	return object{"a": leaf}
}

func TestCall(t *testing.T) {
	for i, tt := range []struct {
		a, b object
		same bool
	}{
		{nil, object{}, true},
		{object{"n": 1, "m": 2.5}, object{"m": json.Number("2.5"), "n": 1.0}, true},
		{object{"a": []string{"x"}, "n": uint8(1)}, object{"a": []any{"x"}, "n": 1}, true},
		{object{"description": "x"}, object{}, true},
		{object{"a": object{"description": "x"}}, object{"a": object{}}, false},
		{object{"n": 1}, object{"n": "1"}, false},
		{object{"n": nil}, object{}, false},
		{object{"n": json.Number("9007199254740993")}, object{"n": json.Number("9007199254740992")}, false},
		{object{"a": []any{"x", "y"}}, object{"a": []any{"xy"}}, false},
		{object{"ab": "c"}, object{"a": "bc"}, false},
		{nested(500, "x"), nested(500, "y"), false},
	} {
		a, _, errA := fingerprint.Call("t", "/", tt.a, "description")
		b, _, errB := fingerprint.Call("t", "/", tt.b, "description")
		if errA != nil || errB != nil || (a == b) != tt.same {
			t.Errorf("case %d: same = %v, %v, %v; want %v", i, a == b, errA, errB, tt.same)
		}
	}
}
