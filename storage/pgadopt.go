package storage

import (
	"slices"

	"github.com/tacet-push/tacet/internal/records"
)

// Adopt returns the shared table that takes the place of a RecordFile. The first
// node to ask copies the file's records into it, and no later one opens the file.
func (p *Postgres) Adopt(setting, path string, kind Kind, key Key) (records.Table, error) {
	shared := &sharedTable{db: p, key: key, kind: kind}
	return shared, p.once("adopt "+setting, func() error {
		file, err := OpenRecords(setting, path, kind, key)
		if err != nil {
			return err
		}
		defer file.Close()
		var all []records.Change
		if err := file.Follow(func(c records.Change) { all = append(all, c) }); err != nil {
			return err
		}
		for some := range slices.Chunk(all, revisedAtOnce) {
			if err := shared.Save(some...); err != nil {
				return err
			}
		}
		return nil
	})
}
