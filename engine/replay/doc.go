// Package replay puts policies to the proof: it runs rule tests, replays recorded
// sessions, and finds where two versions of a policy decide differently.
//
// All of it drives a real [engine.Gate] with state of its own. Nothing here calls
// a model, looks at the machine or touches live state.
package replay
