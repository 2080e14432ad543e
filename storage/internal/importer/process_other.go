//go:build !unix

package importer

// checkClosed has nothing to do where an open file cannot be replaced anyway.
func checkClosed(string) error { return nil }

func ownersDiffer(_, _ string) bool { return false }
