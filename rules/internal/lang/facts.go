package lang

import (
	"errors"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
)

// Facts holds the variables for the expressions asked about one event. Each
// becomes a CEL value when first read. It is not safe for concurrent use.
type Facts struct {
	Attrs   map[string]string
	Now     time.Time
	Call    Call
	Sandbox Sandbox
	Command *Command
	// Turn is nil when the session's state cannot be read.
	Turn    *Turn
	Count   int
	Message *Message
	Verdict *Verdict
	Reviews *Reviews

	deadline time.Time
	defs     map[*Program]ref.Val
}

// Restart gives the expressions that follow a new time budget.
func (f *Facts) Restart() { f.deadline = time.Time{} }

var errNoTurn = errors.New("the session's state cannot be read")

// activation keeps CEL's interface off the methods of Facts.
type activation Facts

func (a *activation) Parent() interpreter.Activation { return nil }

func (a *activation) ResolveName(name string) (any, bool) {
	switch name {
	case "cmd":
		return object[*Command]{a.Command}, true
	case "call":
		return object[*Call]{&a.Call}, true
	case "vars", "defs":
		return (*Facts)(a), true
	case "sandbox":
		return object[*Sandbox]{&a.Sandbox}, true
	case "turn":
		if a.Turn == nil {
			return types.WrapErr(errNoTurn), true
		}
		return object[*Turn]{a.Turn}, true
	case "count":
		return types.Int(a.Count), true
	case "attrs":
		return stringMap(a.Attrs), true
	case "now":
		return types.Timestamp{Time: a.Now}, true
	case "message":
		return object[*Message]{a.Message}, true
	case "verdict":
		return object[*Verdict]{a.Verdict}, true
	case "reviews":
		return object[*Reviews]{a.Reviews}, true
	}
	return nil, false
}
