package seal

import (
	"cmp"
	"encoding/json"
	"log/slog"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
)

// A Kind names a table of records. It is stored, so it never changes.
type Kind string

// The kinds.
const (
	KindBrowser    Kind = "browser"
	KindBinding    Kind = "binding"
	KindRevocation Kind = "revocation"
	KindHealth     Kind = "health"
	KindChannel    Kind = "channel" // its key is the tag of the channel's topic
	KindAudit      Kind = "audit"
	KindACME       Kind = "acme"

	// On PostgreSQL, accounts are records like any others.
	KindUser  Kind = "user"
	KindToken Kind = "token"
	KindTier  Kind = "tier"
	KindOwner Kind = "owner" // its key is the endpoint's tag
)

// Record returns the key of the record with a name.
func (k Key) Record(kind Kind, name string) records.Key {
	if kind == KindChannel {
		return records.Key(k.Topic(topic.Name(name)).Tag)
	}
	return records.Key(k.Topic(topic.Name(string(kind) + " " + name)).Tag) // the space keeps it apart from any topic's tag
}

// Token returns the key of the record of a user's token.
func (k Key) Token(user string, hash acl.TokenHash) records.Key {
	return k.Record(KindToken, user+" "+string(hash[:]))
}

// RecordContext ties a sealed record to its row, so that rows cannot be swapped.
func RecordContext(kind Kind, key records.Key) []byte { return append([]byte(kind+" "), key[:]...) }

// SealRecord returns nil for a removal.
func (k Key) SealRecord(kind Kind, c records.Change) []byte {
	if c.Value == nil {
		return nil
	}
	return k.Records.Seal(c.Value, RecordContext(kind, c.Key))
}

// OpenRecord never returns nil for a value, which would mean a removal.
func (k Key) OpenRecord(kind Kind, key records.Key, sealed []byte, log *slog.Logger) []byte {
	value, err := k.Records.Open(sealed, RecordContext(kind, key))
	if err != nil {
		ReportUnreadable(log, kind)
		return []byte(records.Unreadable)
	}
	return append([]byte{}, value...)
}

// A record that cannot be read is out of force by itself, so that it keeps neither
// a server from starting nor other records' changes from arriving.

// UnreadableOwner owns the endpoints whose ownership records cannot be read. No user can have this name.
const UnreadableOwner = "unreadable:owner"

// UnreadableTier allows nothing.
var UnreadableTier = TierRecord{Name: "unreadable"}

var consequences = map[Kind]string{
	KindUser:       `that user cannot log in, and nobody can reserve a topic; "tacet user list" shows it`,
	KindTier:       `that tier allows nothing until "tacet tier change" sets its limits; "tacet tier list" shows it`,
	KindOwner:      `that endpoint's pushes go to nobody until "tacet user release ` + UnreadableOwner + `"`,
	KindToken:      "that token no longer works",
	KindRevocation: "that capability stays revoked",
}

// ReportUnreadable does nothing without a log.
func ReportUnreadable(log *slog.Logger, kind Kind) {
	if log != nil {
		log.Error("A stored record is damaged, and cannot be read", "kind", string(kind), "effect", cmp.Or(consequences[kind], "it is ignored"))
	}
}

// MarshalUser keeps a migration from storing a placeholder as if it were the user.
func MarshalUser(user *acl.User, record any) ([]byte, error) {
	if user.Unreadable {
		return nil, acl.ErrUnreadable
	}
	return json.Marshal(record)
}
