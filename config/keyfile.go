package config

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

const storageKeyName = "tacet.key"

// locateStorageKey picks the default of storage-key-file. A key that lies beside any
// database is taken, so that adding one in another folder does not lose it.
func (d *draft) locateStorageKey() {
	var places []string
	var firstStart bool
	for _, database := range []string{d.Auth.File, d.CacheFile, d.WebPush.File} {
		if database != "" {
			places = append(places, filepath.Join(filepath.Dir(database), storageKeyName))
			firstStart = firstStart || !smallfile.Exists(database)
		}
	}
	if d.StorageKeyFile != "" || len(places) == 0 {
		return
	}
	d.StorageKeyFile = places[max(0, slices.IndexFunc(places, smallfile.Exists))]
	if firstStart && slices.ContainsFunc(places, func(place string) bool { return !sameFile(place, d.StorageKeyFile) }) {
		d.valueOf("storage-key-file").warn(fmt.Sprintf("is %s, and also seals a database in another folder; "+
			"keep both folders, or set it to a place that lasts", d.StorageKeyFile))
	}
}
