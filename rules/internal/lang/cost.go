package lang

import (
	"errors"
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/traits"
)

// With these sizes, two nested loops over a call's data stay under maxCost and three do not.
const (
	maxCost         = 100_000_000
	assumedSize     = 256
	assumedCommands = 64
)

// estimate adds an expression's worst cost to that of the defs it reads, and
// refuses one that could stall every call.
func (e *Env) estimate(checked *cel.Ast, program *Program) error {
	if program.loops {
		cost, err := e.cel().EstimateCost(checked, sizeHints{e, checked.NativeRep()})
		if err != nil {
			return fmt.Errorf("estimating the cost: %w", err)
		}
		program.cost += min(cost.Max, 2*maxCost)
	}
	// Each def that reads another twice doubles the work, with no loop in sight.
	const evaluationCost = 100
	program.cost += evaluationCost
	if program.cost > maxCost {
		return errors.New("the expression is far too costly to run on every call: nest fewer loops or defs")
	}
	return nil
}

type sizeHints struct {
	env     *Env
	checked *ast.AST
}

func (h sizeHints) EstimateSize(node checker.AstNode) *checker.SizeEstimate {
	if value, ok := h.env.constant(h.checked, node.Expr()); ok {
		if sized, ok := value.(traits.Sizer); ok {
			return &checker.SizeEstimate{Max: uint64(sized.Size().(types.Int))}
		}
	}
	if node.Type().IsExactType(commandsType) {
		return &checker.SizeEstimate{Max: assumedCommands}
	}
	return &checker.SizeEstimate{Max: assumedSize}
}

func (sizeHints) EstimateCallCost(string, string, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return nil
}
