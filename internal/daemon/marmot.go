package daemon

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/marmot"
	"github.com/tacet-push/tacet/upstream"
)

func (d *Daemon) openMarmot(senders upstream.Senders) error {
	settings, err := MarmotSettings(d.settings, senders)
	if err == nil && len(settings.Apps) > 0 {
		d.start(marmot.New(settings, d.Metrics, d.log).Run)
	}
	return err
}

// MarmotSettings reads the keys. The error has one line for each that is unusable.
func MarmotSettings(settings *config.Config, senders upstream.Senders) (_ marmot.Settings, problems error) {
	given := settings.Marmot
	m := marmot.Settings{
		Relays: given.Relays, Dialects: given.Dialects, Dial: upstream.Network{Proxy: settings.Upstream.Proxy}.Dial,
		Work: given.Work,
	}
	for _, k := range given.Keys {
		key, err := readMarmotKey(k.KeyFile)
		if err == nil && slices.ContainsFunc(m.Apps, func(other marmot.App) bool { return other.Key.Public() == key.Public() }) {
			err = errors.New("an earlier item has the same key; a token names no app, so each needs its own")
		}
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("marmot-keys: %s: the key-file: %w", k.App, err))
			continue
		}
		m.Apps = append(m.Apps, marmot.App{ID: k.App, Key: key, Waker: senders.Apps[k.App]})
	}
	return m, problems
}

func readMarmotKey(path string) (nostr.SecretKey, error) {
	data, err := smallfile.ReadKey(path)
	if err != nil {
		return nostr.SecretKey{}, err
	}
	return nostr.ParseSecretKey(string(data))
}
