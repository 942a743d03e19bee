package lang

import (
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
)

const (
	// checkEvery is how many steps of a loop run between looks at the deadline.
	checkEvery = 100
	// maxBuiltText bounds what one replace or join makes. No deadline interrupts
	// a single function, and running out of memory would end the process.
	maxBuiltText = 32 << 20
)

// plan turns a checked expression into a program.
func (e *Env) plan(checked *cel.Ast, loops bool) (cel.Program, error) {
	constants := map[int64]ref.Val{}
	ast.PreOrderVisit(checked.NativeRep().Expr(), ast.NewExprVisitor(func(node ast.Expr) {
		if value, ok := e.constant(checked.NativeRep(), node); ok {
			constants[node.ID()] = value
		}
	}))
	// As constants, vars get what literals do: sets for `in`, regexes compiled at load.
	decorate := func(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		if value, ok := constants[step.ID()]; ok {
			return interpreter.NewConstValue(step.ID(), value), nil
		}
		return boundText(step), nil
	}
	options := []cel.ProgramOption{cel.EvalOptions(cel.OptOptimize), cel.CustomDecoratorV2(decorate)}
	if loops {
		options = append(options, cel.InterruptCheckFrequency(checkEvery))
	}
	return e.cel.Program(checked, options...)
}

// constant returns the value of an expression of the form vars.NAME.
func (e *Env) constant(checked *ast.AST, node ast.Expr) (ref.Val, bool) {
	if node == nil || node.Kind() != ast.SelectKind {
		return nil, false
	}
	selection := node.AsSelect()
	if selection.IsTestOnly() || !checked.GetType(selection.Operand().ID()).IsExactType(varsType) {
		return nil, false
	}
	return e.own["vars."+selection.FieldName()].get(nil), true
}

// boundText swaps the two string functions whose result can dwarf their arguments for bounded ones.
func boundText(step interpreter.InterpretableV2) interpreter.InterpretableV2 {
	call, ok := step.(interpreter.InterpretableCall)
	if !ok {
		return step
	}
	switch call.Function() {
	case "replace":
		return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), boundedReplace)
	case "join":
		return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), boundedJoin)
	}
	return step
}

func boundedReplace(args ...ref.Val) ref.Val {
	text, old, replacement, times := goString(args[0]), goString(args[1]), goString(args[2]), -1
	if len(args) > 3 {
		times = int(args[3].(types.Int))
	}
	if found := strings.Count(text, old); times < 0 || times > found {
		times = found
	}
	if times*len(replacement) > maxBuiltText {
		return tooMuchText()
	}
	return types.String(strings.Replace(text, old, replacement, times))
}

func boundedJoin(args ...ref.Val) ref.Val {
	items, separator := goStrings(args[:1]), ""
	if len(args) > 1 {
		separator = goString(args[1])
	}
	size := 0
	for _, item := range items {
		size += len(item) + len(separator)
	}
	if size > maxBuiltText {
		return tooMuchText()
	}
	return types.String(strings.Join(items, separator))
}

func tooMuchText() ref.Val { return types.NewErr("the result would be over %d MiB", maxBuiltText>>20) }
