package lang

import (
	"strings"
	"testing"
)

func FuzzTemplate(f *testing.F) {
	for _, source := range []string{"plain }}", "{{count}}/{{ '}}' }}", "界{{", "{{}}", "{{ {'a': {1: 2}} }}", `{{'\`, "é {{call.nope}}", "{{1/0}}"} {
		f.Add(source)
	}
	env, _ := NewEnv(nil, nil)
	f.Fuzz(func(t *testing.T, source string) {
		template, issues := env.CompileTemplate(source, ScopeTier)
		if (template == nil) != (len(issues) > 0) {
			t.Fatalf("template %v with issues %v", template, issues)
		}
		if template == nil {
			return
		}
		text, err := template.Render(&Facts{})
		if !strings.Contains(source, holeOpen) && (err != nil || text != strings.TrimSpace(source)) {
			t.Errorf("plain text became %q, %v", text, err)
		}
	})
}
