package storage

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/storage/ntfy"
)

func (r *importer) accounts(from *ntfy.Database, to string) (err error) {
	found, err := from.Accounts(time.Now())
	if err != nil {
		return err
	}
	r.Progress(r.AuthFile, from.Len(), from.Len())
	maps.Copy(r.Skipped, found.Skipped)
	r.Carried["tiers"] = int64(len(found.Tiers))
	r.names = make(map[ntfy.UserID]string)
	for id, user := range found.Users {
		if user.Name != acl.Everyone {
			r.names[id] = user.Name
			r.Carried["users"]++
		}
		r.Carried["rules"] += int64(len(user.Rules))
		r.Carried["reservations"] += int64(len(user.Reservations))
		r.Carried["tokens"] += int64(len(user.Tokens))
		r.Carried["mail addresses"] += int64(len(user.Emails))
	}
	r.CaseMatters = found.Caseless && r.Carried["rules"]+r.Carried["reservations"] > 0

	store, err := OpenAccounts(to, r.key)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	if err := store.SaveTiers(slices.Collect(maps.Values(found.Tiers)), nil); err != nil {
		return err
	}
	if err := store.SaveUsers(slices.Collect(maps.Values(found.Users)), nil); err != nil {
		return err
	}
	return store.db.scrub()
}
