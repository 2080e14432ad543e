package storage

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// gatewayKeyFiles are all that wake-dir holds besides its database.
func (o Options) gatewayKeyFiles() []string {
	if o.RevocationsFile == "" {
		return nil
	}
	return append([]string{o.RevocationsKeyFile, o.GatewayKeyring}, o.GatewayIdentity...)
}

func gatewayKeyName(path string) string { return filepath.Join(backupGateway, filepath.Base(path)) }

// copyGatewayKeys seals them if there is a master key, so that a backup holds no secret in clear.
func (o Options) copyGatewayKeys(folder string, master seal.Key, report Report) error {
	for _, path := range o.gatewayKeyFiles() {
		content, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			report("%s is not there, and was NOT copied; if it is a systemd credential, copy its source", path)
			continue
		} else if err != nil {
			return err
		}
		name := gatewayKeyName(path)
		if master != (seal.Key{}) {
			content, name = master.Records.Seal(content, []byte(name)), name+sealedSuffix
		}
		if err := secretfile.Create(filepath.Join(folder, name), content); err != nil {
			return err
		}
	}
	return nil
}

// readGatewayKeys returns those that a backup has, by the paths where they belong.
func (r *restoration) readGatewayKeys() (map[string][]byte, error) {
	keys := make(map[string][]byte)
	for _, path := range r.gatewayKeyFiles() {
		name := gatewayKeyName(path)
		file := filepath.Join(r.folder, name)
		isSealed := smallfile.Exists(file + sealedSuffix)
		if isSealed {
			file += sealedSuffix
		} else if !smallfile.Exists(file) {
			continue
		}
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if isSealed {
			if err := r.loadKey(); err != nil {
				return nil, err
			}
			if content, err = r.key.AnyRecords.Open(content, []byte(name)); err != nil {
				return nil, fmt.Errorf("%s is damaged, or was sealed with a different key than %s", file, r.keyFile)
			}
		}
		keys[path] = content
	}
	return keys, nil
}

// prepareGatewayKeys adds the keys that are missing or differ to what will be put in place.
func (r *restoration) prepareGatewayKeys() error {
	keys, err := r.readGatewayKeys()
	if err != nil {
		return err
	}
	inPlace := func(path string) bool {
		current, err := os.ReadFile(path)
		return err == nil && bytes.Equal(current, keys[path])
	}
	sameGateway := inPlace(r.RevocationsKeyFile)
	for _, path := range r.gatewayKeyFiles() {
		switch {
		case keys[path] == nil || inPlace(path):
		case path == r.GatewayKeyring && sameGateway && smallfile.Exists(path):
			r.say("kept %s, so that dropped keys stay dropped; if it is damaged, move it away and run tacet restore again", path)
		default:
			incoming, err := r.prepare(path)
			if err == nil {
				err = secretfile.Create(incoming, keys[path])
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
