// Package storage keeps messages and accounts in SQLite or PostgreSQL, sealed so
// that they hold no message, topic name, token or address. It implements the
// interfaces that the broker and acl packages declare.
package storage
