// Package peers measures celgate against OPA and cedar-go on the same rules and
// calls. It is a module of its own, so that neither is a dependency of celgate.
//
//	go test -bench .
package peers
