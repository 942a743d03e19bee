// Package propertytest tries what must hold for every command, policy and
// session on generated ones. The seed is fixed, so each run tries the same cases.
// To search further:
//
//	go test ./cmd/celgate/propertytest -times 50 -rapid.seed 0
package propertytest
