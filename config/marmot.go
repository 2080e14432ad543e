package config

import (
	"errors"
	"slices"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/marmot/client"
)

const mostMarmotRelays = 16

// Marmot is the notification server, which runs if it has keys.
type Marmot struct {
	Keys     []MarmotKey
	Relays   []string
	Dialects []client.Dialect
	Work     ratelimit.Rate // of each key on each relay
}

// A MarmotKey ties a Nostr key to an entry of push-apps.
type MarmotKey struct{ App, KeyFile string }

func (k *MarmotKey) keys() []key {
	return []key{
		{"app", "", required, "The id of an entry of push-apps", one(&k.App, parseAppName)},
		{"key-file", "", required, "The secret key, as tacet marmot keygen writes it or as an nsec", one(&k.KeyFile, parseFilePath)},
	}
}

func (d *draft) marmotSection() section {
	m := &d.Marmot
	return section{"Marmot", []key{
		{"marmot-keys", "", "", "Run a Marmot notification server with these keys, each with the fields in the next table", records(m.addKey)},
		{"marmot-relays", "", "", "The Nostr relays on which it listens, like wss://relay.example.org", each(m.addRelay)},
		{"marmot-dialects", "", "marmot-push-v1,mip05-1084,mip05-280", "The forms of the protocol that it accepts", list(&m.Dialects, client.ParseDialect)},
		{"marmot-limit-burst", "", "10000", "Work at once for one key on one relay: 4 for each trigger, and 1 for each chunk in it", one(&m.Work.Burst, parseMarmotBurst)},
		{"marmot-limit-replenish", "", "2ms", "Time to earn one more unit of that work; 0 for no limit", one(&m.Work.Replenish, parseWakeWait)},
	}}
}

func (m *Marmot) addKey(v value) {
	var k MarmotKey
	record(k.keys()).apply(v)
	m.Keys = append(m.Keys, k)
}

func (m *Marmot) addRelay(text string) error {
	relay, err := nostr.ParseRelay(text)
	switch {
	case err != nil || slices.Contains(m.Relays, relay):
		return err
	case len(m.Relays) == mostMarmotRelays:
		return errors.New("the most is 16 relays")
	}
	m.Relays = append(m.Relays, relay)
	return nil
}

// parseMarmotBurst makes sure that the largest trigger can be charged in full.
func parseMarmotBurst(text string) (int, error) {
	n, err := parseCount(text)
	if err == nil && n < 100 {
		err = errors.New("the least is 100; for no limit, set marmot-limit-replenish to 0")
	}
	return n, err
}

func (d *draft) checkMarmot() {
	if len(d.problems) > 0 { // an item that was refused must not be reported again as missing
		return
	}
	switch m := d.Marmot; {
	case len(m.Keys) == 0 && len(m.Relays) > 0:
		d.valueOf("marmot-relays").fail(errors.New("it needs marmot-keys; set that too"))
	case len(m.Keys) > 0 && len(m.Relays) == 0:
		d.valueOf("marmot-keys").fail(errors.New("it needs marmot-relays; set that too"))
	case len(m.Keys) > 0 && len(m.Dialects) == 0:
		d.valueOf("marmot-dialects").fail(errors.New("name at least one, or leave it out for all"))
	}
	for _, k := range d.Marmot.Keys {
		if !slices.ContainsFunc(d.Upstream.Apps, func(app PushApp) bool { return app.ID == k.App }) {
			d.valueOf("marmot-keys").fail(errors.New("push-apps has no entry with the id " + k.App))
		}
	}
}
