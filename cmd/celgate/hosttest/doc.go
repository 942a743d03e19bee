// Package hosttest runs real agent hosts, with the gate installed, against
// scripted models on loopback. Its tests are behind the build tag "hosts":
//
//	.ci/install-hosts DIR
//	CELGATE_TEST_HOSTS=DIR go test -tags hosts ./cmd/celgate/hosttest
//
// They need node and git on PATH, and bubblewrap and socat for the hosts' sandboxes.
package hosttest
