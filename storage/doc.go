// Package storage keeps messages and accounts in SQLite or PostgreSQL, sealed so
// that they hold no message, topic name, token or address. It implements the
// interfaces that the broker and acl packages declare.
//
// Files named pg* are the side of PostgreSQL, import* reads ntfy's files, and
// migrate* moves between the two databases.
package storage
