package lang

import (
	"reflect"
	"sync"
)

// maxRemembered bounds the memo. The built-in packs take a fraction of it.
const maxRemembered = 4096

// memo remembers the last program compiled from each source, for the whole
// process. Nearly every policy extends the same packs, and compiling them is
// most of what a load costs.
var memo struct {
	sync.Mutex
	programs map[memoKey]*Program
}

type memoKey struct {
	source string
	has    need
}

// recall returns the program of an earlier policy, if all that it reads is the same in this one.
func (e *Env) recall(key memoKey) *Program {
	memo.Lock()
	program := memo.programs[key]
	memo.Unlock()
	if program == nil {
		return nil
	}
	for _, name := range program.Reach.Vars {
		if !reflect.DeepEqual(e.vars[name], program.env.vars[name]) {
			return nil
		}
	}
	for _, name := range program.Reach.Defs {
		if source, ok := e.defSources[name]; !ok || source != program.env.defSources[name] {
			return nil
		}
	}
	return program
}

func (e *Env) remember(key memoKey, program *Program) {
	for _, name := range program.Reach.Defs {
		if e.defs[name] == nil {
			return // What a broken def would reach is not known.
		}
	}
	memo.Lock()
	defer memo.Unlock()
	if memo.programs == nil || len(memo.programs) >= maxRemembered {
		memo.programs = map[memoKey]*Program{}
	}
	memo.programs[key] = program
}
