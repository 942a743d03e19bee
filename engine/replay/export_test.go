package replay

// Play lets the tests see every reply to a test's steps.
var Play = playSteps
