// Package acl decides who a caller is, what it may do and how often: users,
// tokens, rules, the ownership of endpoints, and budgets.
//
// Every decision about a topic is a pure function of one [Snapshot]. The
// [Manager] replaces the snapshot after each durable change.
//
// The package is part of tacet, and not meant for new outside use.
package acl
