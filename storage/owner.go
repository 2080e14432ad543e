package storage

import (
	"path/filepath"
	"slices"

	"github.com/tacet-push/tacet/internal/sys/owner"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// AsOwner runs work as the user who owns the data, if root has started this process.
// Whatever writes to the data folder goes through it.
func (o Options) AsOwner(work func() error) error { return o.owner().Do(work) }

// owner works out which user the server runs as.
func (o Options) owner() owner.User {
	var files []string
	for _, d := range slices.Backward(o.databases()) {
		files = append(files, d.path)
	}
	if len(files) == 0 && o.KeyFile == "" {
		return owner.User{}
	} else if len(files) == 0 {
		files = []string{o.KeyFile}
	}
	ofFolder := owner.Of(filepath.Dir(files[0]))
	files = slices.DeleteFunc(files, func(path string) bool { return !smallfile.Exists(path) })
	for _, path := range files {
		if u := owner.Of(path); !u.IsRoot() {
			return u
		}
	}
	// A server that has always run as root keeps its files in anybody's folder, as in many containers.
	if len(files) > 0 && (!smallfile.Exists(o.KeyFile) || owner.Of(o.KeyFile).IsRoot()) {
		return owner.User{}
	}
	return ofFolder
}
