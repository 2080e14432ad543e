// Package storage keeps messages and accounts in SQLite, sealed so that the
// files hold no message, topic name, token or address. It implements the
// interfaces that the broker and acl packages declare.
package storage
