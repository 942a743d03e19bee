package lang

import (
	"github.com/google/cel-go/common/types"
)

// need is a set of the facts that only some scopes have.
type need uint16

const (
	needEvent need = 1 << iota
	needCall
	needEffect
	needCommand
	needTurn
	needCount
	needMessage
	needVerdict
	needReviews
)

const judgedCall = needEvent | needCall | needEffect | needTurn

var provided = [...]need{
	ScopeAssert:      0,
	ScopeTool:        needEvent | needCall,
	ScopeCommand:     needEvent | needCall | needCommand,
	ScopeCall:        judgedCall,
	ScopeCallCommand: judgedCall | needCommand,
	ScopeTier:        judgedCall | needCount,
	ScopeRelease:     needEvent | needMessage,
	ScopeReset:       needEvent | needMessage | needTurn,
	ScopeVerdict:     judgedCall | needVerdict,
	ScopeBreaker:     needEvent | needReviews,
}

// where completes "x cannot be read here: ..." for the lowest need in n.
func (n need) where() string {
	switch n & -n {
	case needCall:
		return "this expression is not about a call"
	case needEffect:
		return "it is known only once the call is classified"
	case needCommand:
		return "only a rule with `program`, or a `commands` rule, is asked about each command"
	case needTurn:
		return "only guards, counters, escalations and `allow_when` see the turn"
	case needCount:
		return "only a counter's tiers see it"
	case needMessage:
		return "only `release` rules and `reset_when` see the message"
	case needVerdict:
		return "only `review.allow_when` sees it"
	case needReviews:
		return "only `review.breaker_when` sees it"
	default:
		return "asserts see only vars and defs"
	}
}

type variable struct {
	name  string
	typ   *types.Type
	needs need
}

var variables = []variable{
	{"vars", varsType, 0},
	{"defs", defsType, 0},
	{"attrs", stringMapType, needEvent},
	{"now", types.TimestampType, needEvent},
	{"call", callType, needCall},
	{"sandbox", sandboxType, needCall},
	{"cmd", commandType, needCommand},
	{"turn", turnType, needTurn},
	{"count", types.IntType, needCount},
	{"message", messageType, needMessage},
	{"verdict", verdictType, needVerdict},
	{"reviews", reviewsType, needReviews},
}
