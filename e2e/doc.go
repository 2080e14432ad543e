// Package e2e tests the real tacet binary from outside, on loopback, against
// the programs that it meets in the field: a Matrix homeserver, a Web Push
// library, curl. It holds nothing but tests.
//
// A test skips when a program that it needs is missing; "bash .ci/install"
// fetches them. Two variables change a run:
//
//	TACET_REQUIRE_PEERS=1    a missing program fails the test
//	TACET_E2E_BINARY=FILE    test this binary, such as a release or ntfy, and build none
package e2e
