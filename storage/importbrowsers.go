package storage

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage/ntfy"
	"github.com/tacet-push/tacet/webpush"
)

func (r *importer) browsers(from *ntfy.Database, to string) (err error) {
	store, err := OpenRecords("web-push-file", to, KindBrowser, r.key)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()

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
	return cmp.Or(store.Save(batch...), store.db.scrub())
}
