package main

import (
	"path/filepath"

	"github.com/tacet-push/tacet/internal/sys/owner"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
)

// createSecret writes a new file. Root writes it as the owner of its folder, who may be the server's user.
func createSecret(path string, content []byte) error {
	return owner.Of(filepath.Dir(path)).Do(func() error { return secretfile.Create(path, content) })
}
