package nostr

import (
	"cmp"
	"context"
	"fmt"
)

// Publish hands one event to a relay, and waits for its answer. If the relay
// demands a login it gets one under a new key, which tells it nothing.
func Publish(ctx context.Context, dial Dialer, relay string, e Event) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	c, err := Connect(ctx, dial, relay)
	if err != nil {
		return err
	}
	defer c.Close()

	var (
		challenge string
		demanded  bool
		login     ID
	)
	for err = c.send("EVENT", e); err == nil; {
		var m Message
		switch m, err = c.Read(); {
		case m.Verb == VerbAuth:
			challenge = m.Challenge
		case m.Verb != VerbOK || m.About != e.ID && m.About != login:
		case m.Accepted && m.About == e.ID:
			return nil
		case m.Accepted:
			err = c.send("EVENT", e)
		case m.Refusal == AuthRequired && !demanded:
			demanded = true
		default:
			return fmt.Errorf("it refused the event: %w", m.Refusal)
		}
		if err == nil && demanded && challenge != "" && login == (ID{}) {
			login, err = c.Authenticate(NewSecretKey(), challenge)
		}
	}
	return cmp.Or(ctx.Err(), err)
}
