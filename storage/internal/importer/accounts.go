package importer

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
	"github.com/tacet-push/tacet/storage/ntfy"
	"github.com/tacet-push/tacet/webpush"
)

func (r *importer) accounts(from *ntfy.Database, to *sqlite.Database) error {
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

	store := sqlite.AccountsIn(to, r.key)
	if err := store.SaveTiers(slices.Collect(maps.Values(found.Tiers)), nil); err != nil {
		return err
	}
	return store.SaveUsers(slices.Collect(maps.Values(found.Users)), nil)
}

func (r *importer) browsers(from *ntfy.Database, to *sqlite.Database) error {
	store := sqlite.TableIn(to, seal.KindBrowser, r.key)
	var batch []records.Change
	var done int64
	for s, err := range from.Subscriptions() {
		if err != nil {
			return err
		}
		done++
		r.Progress(r.WebPushFile, done, from.Len())
		user, known := r.names[s.Subscriber]
		if s.Subscriber != "" && !known {
			r.Skipped["browser subscriptions of users who were not imported"]++
			continue
		}
		r.Carried["browser subscriptions"]++
		value := must.Get(json.Marshal(webpush.Subscription{
			Endpoint: s.Endpoint, Auth: s.Auth, P256DH: s.P256DH, User: user, Topics: s.Topics, Updated: s.Updated, Warned: s.Warned,
		}))
		batch = append(batch, records.Change{Key: store.Key(s.Endpoint), Value: value})
		if len(batch) == importBatchRows {
			if err := store.Save(batch...); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return store.Save(batch...)
}
