package compat

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// listAPI gives one line to each exported name of the packages that other modules can import.
func listAPI(t *testing.T) []string {
	var list []string
	check(t, fs.WalkDir(os.DirFS(repository), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "cmd", "examples", "internal", "testdata"}, entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			for _, line := range exported(t, read(t, repository, name)) {
				list = append(list, path.Dir(name)+": "+line)
			}
		}
		return nil
	}))
	return list
}

func TestAPIListingTellsBreaksFromHarmlessEdits(t *testing.T) {
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{"func F(a, b int) {}", "func F(x int, y int) {}", false},
		{"func F(f func(a int)) {}", "func F(f func(b int)) {}", false},
		{"func F(a int) {}", "func F(a, b int) {}", true},
		{"func F() {}", "func F() error {}", true},
		{"func (T) M() {}", "func (*T) M() {}", true},
		{"func (t) M() {}", "", false},
		{"type T struct{ A, b int }", "type T struct{ A, C int }", false},
		{"type T struct{ A int }", "type T struct{ A string }", true},
		{"type T struct{ A int `json:\"a\"` }", "type T struct{ A int `json:\"b\"` }", true},
		{"type T struct{ U }", "type T struct{}", true},
		{"type I interface{ A() }", "type I interface{ A(); B() }", true},
		{"const (A T = iota; B)", "const (A T = iota; B; C)", false},
		{"const (A T = iota; B)", "const (A T = iota; C; B)", true},
		{`const A T = "a"`, `const A T = "b"`, true},
		{"var A = 1", "var a = 1", true},
	} {
		broken := without(exported(t, "package p;"+c.before), exported(t, "package p;"+c.after))
		if (len(broken) > 0) != c.breaks {
			t.Errorf("from %s to %s breaks %q", c.before, c.after, broken)
		}
	}
}

func exported(t *testing.T, source string) []string {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	check(t, err)
	ast.Inspect(file, dropParameterNames)
	var list []string
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			list = append(list, describeFunc(decl)...)
		case *ast.GenDecl:
			list = append(list, describeSpecs(decl)...)
		}
	}
	return list
}

// dropParameterNames takes out what no caller can depend on.
func dropParameterNames(node ast.Node) bool {
	if signature, ok := node.(*ast.FuncType); ok {
		for _, fields := range []*ast.FieldList{signature.Params, signature.Results} {
			if fields == nil {
				continue
			}
			var bare []*ast.Field
			for _, field := range fields.List {
				bare = append(bare, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(len(field.Names), 1))...)
			}
			fields.List = bare
		}
	}
	return true
}

func describeFunc(decl *ast.FuncDecl) []string {
	name, visible := decl.Name.Name, decl.Name.IsExported()
	if decl.Recv != nil {
		receiver := types.ExprString(decl.Recv.List[0].Type)
		name, visible = "("+receiver+")."+name, visible && token.IsExported(strings.TrimPrefix(receiver, "*"))
	}
	if !visible {
		return nil
	}
	return []string{"func " + name + strings.TrimPrefix(types.ExprString(decl.Type), "func")}
}

func describeSpecs(decl *ast.GenDecl) []string {
	var list []string
	var last *ast.ValueSpec // a constant with no value repeats the one before
	for place, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if spec.Name.IsExported() {
				list = append(list, describeType(spec)...)
			}
		case *ast.ValueSpec:
			if spec.Values != nil || spec.Type != nil {
				last = spec
			}
			for _, name := range spec.Names {
				if name.IsExported() {
					list = append(list, decl.Tok.String()+" "+name.Name+describeValue(last, place))
				}
			}
		}
	}
	return list
}

// describeValue pins a typed value, which is one of a set of choices. An untyped one, such as a limit, may move.
func describeValue(spec *ast.ValueSpec, place int) string {
	if spec.Type == nil {
		return ""
	}
	text := " " + types.ExprString(spec.Type)
	for _, value := range spec.Values {
		if _, elsewhere := value.(*ast.SelectorExpr); !elsewhere {
			text += " = " + strings.ReplaceAll(types.ExprString(value), "iota", fmt.Sprint(place))
		}
	}
	return text
}

// describeType gives a struct a line for each field, so that it can grow. An interface
// is one line: a new method breaks those who implement it.
func describeType(spec *ast.TypeSpec) []string {
	head := "type " + spec.Name.Name
	if spec.Assign.IsValid() {
		head += " ="
	}
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{head + " " + types.ExprString(spec.Type)}
	}
	list := []string{head + " struct"}
	for _, field := range structure.Fields.List {
		kind := types.ExprString(field.Type)
		if field.Tag != nil {
			kind += " " + field.Tag.Value
		}
		if field.Names == nil {
			list = append(list, head+" struct, embeds "+kind)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				list = append(list, head+" struct, "+name.Name+" "+kind)
			}
		}
	}
	return list
}
