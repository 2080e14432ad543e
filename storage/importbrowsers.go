package storage

import (
	"cmp"
	"errors"

	"github.com/tacet-push/tacet/storage/ntfy"
)

func (r *importer) browsers(from *ntfy.Database, to string) (err error) {
	store, err := OpenBrowsers(to, r.key)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()

	var batch []Browser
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
		batch = append(batch, Browser{
			Endpoint: s.Endpoint, Auth: s.Auth, P256DH: s.P256DH, User: user, Topics: s.Topics, Updated: s.Updated, Warned: s.Warned,
		})
		if len(batch) == importBatchRows {
			if err := store.Save(batch...); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return cmp.Or(store.Save(batch...), store.db.scrub())
}
