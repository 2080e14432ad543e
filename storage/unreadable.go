package storage

import (
	"cmp"
	"encoding/json"
	"log/slog"

	"github.com/tacet-push/tacet/acl"
)

// A record that cannot be read is out of force by itself, so that it keeps neither
// a server from starting nor other records' changes from arriving.

// unreadableOwner owns the endpoints whose ownership records cannot be read. No user can have this name.
const unreadableOwner = "unreadable:owner"

// unreadableTier allows nothing.
var unreadableTier = tierRecord{Name: "unreadable"}

var consequences = map[Kind]string{
	kindUser:       `that user cannot log in, and nobody can reserve a topic; "tacet user list" shows it`,
	kindTier:       `that tier allows nothing until "tacet tier change" sets its limits; "tacet tier list" shows it`,
	kindOwner:      `that endpoint's pushes go to nobody until "tacet user release ` + unreadableOwner + `"`,
	KindRevocation: "that capability stays revoked",
}

// reportUnreadable does nothing without a log.
func reportUnreadable(log *slog.Logger, kind Kind) {
	if log != nil {
		log.Error("A stored record is damaged, and cannot be read", "kind", string(kind), "effect", cmp.Or(consequences[kind], "it is ignored"))
	}
}

// LogTo has the store report the records that it cannot read. It must come before they are read.
func (s *Accounts) LogTo(log *slog.Logger) { s.log = log }

// LogTo is like that of Accounts.
func (f *RecordFile) LogTo(log *slog.Logger) { f.log = log }

// marshalUser keeps a migration from storing a placeholder as if it were the user.
func marshalUser(user *acl.User, record any) ([]byte, error) {
	if user.Unreadable {
		return nil, acl.ErrUnreadable
	}
	return json.Marshal(record)
}
