package load

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/celgate/celgate/rules/internal/lang"
	"github.com/celgate/celgate/rules/internal/load/yamlfile"
	"github.com/celgate/celgate/rules/internal/model"
)

// stack returns a request for texts as layers, lowest first, that extend nothing.
func stack(texts ...string) Request {
	fsys := fstest.MapFS{}
	request := Request{Source: Tree(fsys)}
	for i, text := range texts {
		name := fmt.Sprintf("%d.yaml", i)
		fsys[name] = &fstest.MapFile{Data: []byte("extends: []\n" + text)}
		request.Files = append(request.Files, name)
	}
	return request
}

func mustLoad(t *testing.T, request Request) *model.Policy {
	t.Helper()
	policy, _, problems := Load(request)
	if len(problems) > 0 {
		t.Fatalf("problems: %+v", problems)
	}
	return policy
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRulesMergeByID(t *testing.T) {
	policy := mustLoad(t, stack(
		"guards: [{id: a, when: true, action: deny}, {id: b, when: true, action: deny}, {id: c, when: true, action: deny}]\nrelease: [{id: b, when: true}]",
		"disable: [b]\nguards: [{id: d, when: true, action: ask}, {id: a, when: true, action: notice}]",
		"disable: [b]\nguards:\nrelease: []\nvars:\nreview:",
	))
	var got []string
	for _, guard := range policy.Guards {
		got = append(got, guard.ID+" "+guard.Action+" "+guard.Position.File)
	}
	equal(t, got, []string{"a notice 1.yaml", "c deny 0.yaml", "d ask 1.yaml"})
	equal(t, len(policy.Release), 0)
}

func TestToolsOrder(t *testing.T) {
	tools := func(ids ...string) string {
		text := "tools:"
		for _, id := range ids {
			text += fmt.Sprintf("\n  - {id: %s, when: true, shell: bash, locked: %t}", id, strings.HasPrefix(id, "locked"))
		}
		return text
	}
	var got []string
	for _, tool := range mustLoad(t, stack(tools("a", "b", "c", "locked1"), tools("d", "locked2", "b"))).Tools {
		got = append(got, tool.ID)
		equal(t, tool.Arg, "command")
	}
	equal(t, got, []string{"locked1", "locked2", "d", "b", "a", "c"})
}

func TestEachFileIsLoadedOnce(t *testing.T) {
	policy := mustLoad(t, Request{Files: []string{"top.yaml"}, Source: Tree(fstest.MapFS{
		"top.yaml":    {Data: []byte("extends: [team/a.yaml, team/b.yaml]")},
		"team/a.yaml": {Data: []byte("extends: [../base.yaml]\nreview: {model: a}")},
		"team/b.yaml": {Data: []byte("extends: [./../base.yaml]")},
		"base.yaml":   {Data: []byte("extends: []\nreview: {model: base}")},
	})})
	equal(t, policy.Files, []string{"base.yaml", "team/a.yaml", "team/b.yaml", "top.yaml"})
	equal(t, policy.Review.Model, "a")
}

func TestVars(t *testing.T) {
	request := stack(`
vars: {a: 1, b: 1.5, c: word, d: [], e: [1], f: {x.y: 1, z: 2}, g: true, h: [x], I: 1}
asserts: ['size([dyn(vars.a), dyn(vars.b), dyn(vars.c), dyn(vars.d), dyn(vars.e), dyn(vars.f), dyn(vars.g), dyn(vars.h), dyn(vars.I)]) > 0']`,
		"vars: {b: 2, d: [x], e: [], f: {x.y: 3}}")
	request.Environ = []string{"CELGATE_VARS__A=2", "CELGATE_VARS__C=! 12 #x", "CELGATE_VARS__G=false", "CELGATE_VARS__I=4"}
	request.Set = []string{"vars.a=3", "vars.h=[y, z]"}
	got := map[string]lang.Value{}
	for _, v := range mustLoad(t, request).Vars {
		got[v.Name] = v.Value
	}
	equal(t, got, map[string]lang.Value{
		"a": {Kind: lang.KindInt, Int: 3},
		"b": {Kind: lang.KindDouble, Double: 2},
		"c": {Kind: lang.KindString, String: "! 12 #x"},
		"d": {Kind: lang.KindStrings, Strings: []string{"x"}},
		"e": {Kind: lang.KindInts, Ints: []int64{}},
		"f": {Kind: lang.KindIntMap, IntMap: map[string]int64{"x.y": 3}},
		"g": {Kind: lang.KindBool},
		"h": {Kind: lang.KindStrings, Strings: []string{"y", "z"}},
		"I": {Kind: lang.KindInt, Int: 4},
	})
}

func TestVarOutlivesItsRule(t *testing.T) {
	const base = "vars: {word: go}\nrelease: [{id: r, when: message.says(vars.word)}]"
	for _, later := range []string{"disable: [r]", "release: [{id: r, when: false}]"} {
		equal(t, mustLoad(t, stack(base, later)).Vars[0].Name, "word")
	}
}

func TestSyntaxOnlyGrows(t *testing.T) {
	policy := mustLoad(t, stack(
		"commands: [{id: a, program: [sudo, doas], options: {with_value: [-u]}, runs: '[]'}]",
		"disable: [a]\ncommands: [{id: b, program: sudo, options: {with_value: [-g]}, read_only: true}]",
	))
	sudo := policy.Syntax["sudo"]
	equal(t, slices.Sorted(slices.Values(sudo.Options.WithValue)), []string{"-g", "-u"})
	equal(t, sudo.RunsRule.ID, "a")
	equal(t, sudo.Runs.Program != nil, true)
	equal(t, policy.Syntax["doas"].Options.WithValue, []string{"-u"})
}

func TestLocksAllowWhatCannotWeaken(t *testing.T) {
	const locked = `
vars: {sub: push}
commands: [{id: git, program: git, options: {with_value: [-C]}}]
guards: [{id: g, program: git, when: cmd.sub == vars.sub, action: deny, locked: true}]
review: {mode: off}
lock: [review.mode]`
	equal(t, mustLoad(t, stack(locked, locked)).Digest, mustLoad(t, stack(locked)).Digest)

	policy := mustLoad(t, stack(locked, `
commands:
  - {id: git, program: git, read_only: cmd.sub == 'log'}
  - {id: wrap, program: wrap, options: {with_value: [-x]}, runs: '[]'}
review: {model: m}`))
	equal(t, len(policy.Commands), 2)
}

func TestAnchors(t *testing.T) {
	policy := mustLoad(t, stack(`
guards:
  - &first {id: a, program: &vcs [git, hg], when: true, action: deny} # why
  - {<<: *first, id: b, action: ask}
escalations: [{id: e, program: *vcs, when: cmd.sub == 'push'}]`))
	equal(t, policy.Guards[1].Action, "ask")
	equal(t, policy.Guards[1].Program, model.Names{"git", "hg"})
	equal(t, policy.Escalations[0].Program, model.Names{"git", "hg"})
}

func TestDigest(t *testing.T) {
	const base = `
vars: {n: 1}
commands:
  - {id: a, program: [x, y], options: {flags: [-a]}, read_only: true}
  - {id: b, program: x, options: {flags: [-b]}, read_only: cmd.sub == 'b'}
counters:
  - {id: c, per: 1h, when: true, tiers: [{id: t, when: count > vars.n, message: "{{count}} calls"}]}`
	want := mustLoad(t, stack(base)).Digest
	equal(t, len(strings.TrimPrefix(want, "sha256:")), 64)
	equal(t, mustLoad(t, stack(`
commands:
  - id: b # a comment
    program: x
    options: {flags: [-b]}
    read_only: |
      cmd.sub // another
        == "b"
    examples: {read_only: [x b]}`, `
counters:
  - {id: c, per: 60m, when: true, tiers: [{id: t, when: count>vars.n, action: notice, message: "{{ count }} calls"}]}
commands: [{id: a, program: [y, x], options: {flags: [-a]}, read_only: true}]
vars: {n: 1}
review: {timeout: 1m40s}`)).Digest, want)

	for _, edit := range [][2]string{
		{"n: 1", "n: 0"}, {"[x, y]", "[x]"}, {"-b", "-c"}, {"'b'", "'c'"}, {"1h", "2h"}, {"calls", "call"},
		{"id: c,", "id: c, shadow: true,"}, {"id: t,", "id: t, action: ask,"},
		{"vars:", "lock: [tools]\nvars:"}, {"vars:", "review: {allow_when: false}\nvars:"},
	} {
		if mustLoad(t, stack(strings.Replace(base, edit[0], edit[1], 1))).Digest == want {
			t.Errorf("changing %q to %q leaves the digest alone", edit[0], edit[1])
		}
	}
}

func TestEveryExpressionKeyHasASignature(t *testing.T) {
	var visit func(key string, typ reflect.Type)
	visit = func(key string, typ reflect.Type) {
		switch {
		case typ == reflect.TypeFor[model.Expr](), typ == reflect.TypeFor[model.Text]():
			if _, ok := signatureOf(key); !ok {
				t.Errorf("signatureOf lacks %s", key)
			}
		case typ.Kind() == reflect.Slice:
			visit(key, typ.Elem())
		case typ.Kind() == reflect.Struct:
			for _, field := range yamlfile.Fields(typ) {
				visit(key+"."+field.Key, field.Type)
			}
		}
	}
	for _, field := range documentFields() {
		visit(field.Key, field.Type)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("vars: {a: [1]}\ndefs: {d: vars.a}\nguards:\n  - &g {id: g, when: \"x\\u00e9\", action: deny, message: '{{a}}'}\n  - <<: *g")
	f.Add("counters:\n  - id: c\n    when: >-\n      ! a\n    tiers: [{id: t, when: count}]\nlock: [vars]")
	f.Fuzz(func(t *testing.T, text string) {
		policy, _, problems := Load(stack(text, text))
		if (policy == nil) == (len(problems) == 0) {
			t.Errorf("got policy %v with problems %v", policy, problems)
		}
	})
}

// BenchmarkManyKeys shows that the cost of a mapping grows with its size, not with its square.
func BenchmarkManyKeys(b *testing.B) {
	for _, keys := range []int{10_000, 50_000} {
		var text strings.Builder
		text.WriteString("asserts: [size(vars.m) > 0]\nvars:\n  m:\n")
		for i := range keys {
			fmt.Fprintf(&text, "    k%d: 1\n", i)
		}
		b.Run(fmt.Sprint(keys), func(b *testing.B) {
			for b.Loop() {
				if _, _, problems := Load(stack(text.String())); problems != nil {
					b.Fatal(problems)
				}
			}
		})
	}
}
