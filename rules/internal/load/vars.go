package load

import (
	"maps"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/celgate/celgate/rules/internal/lang"
	"github.com/celgate/celgate/rules/internal/load/yamlfile"
	"github.com/celgate/celgate/rules/internal/model"
)

// readVar reads a var as the type that its first declaration gave it.
func (m *merger) readVar(layer *layer, entry yamlfile.Entry) (lang.Value, bool) {
	if !checkName(layer, "var", entry) {
		return lang.Value{}, false
	}
	name, node := entry.Key.Value, entry.Value
	value := lang.Value{Kind: kindOf(node)}
	first, declared := m.declared[name]
	if declared {
		if want := first.Value.Kind; !fits(node, value.Kind, want) {
			layer.Report(layer.Position(node), "vars.%s must be %s, as declared at %s, not %s", name, want, where(first.Position), value.Kind)
			return value, false
		}
		value.Kind = first.Value.Kind
	}
	ok := layer.Decode(node, "vars."+name, payload(&value))
	if math.IsNaN(value.Double) || math.IsInf(value.Double, 0) {
		layer.Report(layer.Position(node), "vars.%s must be a finite number", name)
	}
	if !declared {
		m.declared[name] = model.Var{Name: name, Value: value, Position: layer.Position(entry.Key)}
	}
	// A new var that cannot be read is still declared, so that its readers are not blamed.
	return value, ok || !declared
}

// kindOf gives the type that a value has when nothing is declared. A list or
// mapping holds ints if all its items are, and otherwise strings.
func kindOf(n *yaml.Node) lang.Kind {
	allInts := func(first, step int) bool {
		for i := first; i < len(n.Content); i += step {
			if n.Content[i].ShortTag() != "!!int" {
				return false
			}
		}
		return len(n.Content) > 0
	}
	switch tag := n.ShortTag(); {
	case n.Kind == yaml.SequenceNode && allInts(0, 1):
		return lang.KindInts
	case n.Kind == yaml.SequenceNode:
		return lang.KindStrings
	case n.Kind == yaml.MappingNode && allInts(1, 2):
		return lang.KindIntMap
	case n.Kind == yaml.MappingNode:
		return lang.KindMap
	case tag == "!!bool":
		return lang.KindBool
	case tag == "!!int":
		return lang.KindInt
	case tag == "!!float":
		return lang.KindDouble
	default:
		return lang.KindString
	}
}

// fits reports whether a value of kind have may be read as kind want.
func fits(n *yaml.Node, have, want lang.Kind) bool {
	switch {
	case have == want, yamlfile.IsNull(n): // the decoder reports a missing value
		return true
	case want == lang.KindDouble:
		return have == lang.KindInt
	case want == lang.KindInts:
		return have == lang.KindStrings && len(n.Content) == 0
	case want == lang.KindIntMap:
		return have == lang.KindMap && len(n.Content) == 0
	default:
		return false
	}
}

// payload points to the field of v that its kind names.
func payload(v *lang.Value) any {
	switch v.Kind {
	case lang.KindBool:
		return &v.Bool
	case lang.KindInt:
		return &v.Int
	case lang.KindDouble:
		return &v.Double
	case lang.KindStrings:
		return &v.Strings
	case lang.KindInts:
		return &v.Ints
	case lang.KindMap:
		return &v.Map
	case lang.KindIntMap:
		return &v.IntMap
	default:
		return &v.String
	}
}

// checkUnusedVars catches a mistyped override, which would otherwise declare a
// new var and change nothing.
func (m *merger) checkUnusedVars(compiled []expression) {
	used := map[string]bool{}
	for _, e := range compiled {
		for _, name := range e.reach().Vars {
			used[name] = true
		}
	}
	for _, file := range m.files {
		m.unchecked = append(m.unchecked, file.Undecoded...)
	}
	for _, source := range m.unchecked {
		for _, rest := range strings.Split(source, "vars.")[1:] {
			used[rest[:strings.IndexFunc(rest+" ", endsIdentifier)]] = true
		}
	}
	candidates := slices.Sorted(maps.Keys(used))
	for name, first := range m.declared {
		// A pack's var may serve another pack, which this policy does not extend.
		if !used[name] && !isBuiltin(first.Position.File) {
			m.report(first.Position, "nothing uses vars.%s%s", name, lang.Suggest(name, candidates))
		}
	}
}
