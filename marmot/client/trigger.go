package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/marmot/internal/wire"
)

// These keep a gift wrap under 64 KiB, which is many relays' limit.
const (
	mostChunks          = 19
	mostDraftRecipients = 60
)

const (
	paddingStep = 4 // a trigger's chunks are a multiple of this, short of mostChunks
	leastDecoys = 3
)

// A Trigger is a gift wrap for one server, signed under a key that is used once.
// A server drops it after ten minutes.
type Trigger struct {
	Event  Event
	Server PublicKey
	// Relays are the tokens' hints, which other members wrote. If there is none,
	// take those of the server's event of kind 10050.
	Relays []string
}

// Decoys are real tokens that hide a group's size from the server, at the price
// of waking their devices. Only Draft takes them: the later dialects forbid it.
type Decoys struct {
	Others []Token // from the sender's other groups
	Own    []Token // the sender's, one of which goes along half of the time
}

// Triggers returns what wakes the recipients, split by server, dialect and size.
// A server whose tokens are unusable is named in the error, and the triggers
// for the others are returned with it.
func Triggers(recipients []Token, decoys Decoys) (triggers []Trigger, err error) {
	for rest := shuffled(recipients); len(rest) > 0; {
		server := rest[0].Server
		built, failure := triggersFor(server, filter(rest, server.reads), decoys)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("server %s: %w", server.Key, failure))
		}
		triggers, rest = append(triggers, built...), slices.DeleteFunc(rest, server.reads)
	}
	return triggers, err
}

func (s Server) reads(t Token) bool { return t.Server.Key == s.Key && t.Server.Dialect == s.Dialect }

func (t Token) isWhole() bool {
	return len(t.Sealed) > 0 && len(t.Sealed) == t.Server.Dialect.TokenSize()
}

func triggersFor(server Server, recipients []Token, decoys Decoys) (triggers []Trigger, _ error) {
	var relays []string
	for _, t := range recipients {
		if !t.isWhole() {
			return nil, fmt.Errorf("a token has %d bytes, which is wrong for the dialect %q", len(t.Sealed), server.Dialect)
		}
		if relay, err := nostr.ParseRelay(t.Server.Relay); err == nil && !slices.Contains(relays, relay) {
			relays = append(relays, relay)
		}
	}
	most := mostChunks - 1
	if server.Dialect == Draft {
		most = mostDraftRecipients
	}
	for batch := range slices.Chunk(recipients, most) {
		total := min(len(batch)/paddingStep*paddingStep+paddingStep, mostChunks)
		if server.Dialect == Draft {
			batch, total = decoys.mix(batch, recipients)
		}
		chunks := make([][]byte, 0, total)
		for _, t := range batch {
			chunks = append(chunks, t.Sealed)
		}
		for len(chunks) < total {
			chunks = append(chunks, wire.Padding(server.Dialect))
		}
		wrap, err := nostr.Wrap(wire.Trigger{Dialect: server.Dialect, Chunks: shuffled(chunks)}.Event(), server.Key)
		if err != nil {
			return nil, err
		}
		triggers = append(triggers, Trigger{wrap, server.Key, relays})
	}
	return triggers, nil
}

// mix adds 10 to 20 % of decoys to a batch, and returns how many chunks it
// should have. Padding makes up for decoys that the caller does not have.
func (d Decoys) mix(batch, recipients []Token) (mixed []Token, total int) {
	pick := func(from []Token, n int) []Token {
		usable := shuffled(filter(from, func(t Token) bool {
			same := func(r Token) bool { return bytes.Equal(r.Sealed, t.Sealed) }
			return batch[0].Server.reads(t) && t.isWhole() && !slices.ContainsFunc(recipients, same)
		}))
		return usable[:min(n, len(usable))]
	}
	wanted := max(leastDecoys, len(batch)*(10+rand.N(11))/100, (len(batch)+9)/10)
	own := pick(d.Own, rand.N(2))
	return slices.Concat(batch, pick(d.Others, wanted), own), len(batch) + wanted + len(own)
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func shuffled[T any](items []T) []T {
	items = slices.Clone(items)
	rand.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// Publish hands the trigger to each of its relays, and succeeds if one takes it.
// A relay sees the caller's address, unless dial goes through a proxy; dial is
// also the place to refuse a host that a member's hint should not lead to. A nil
// dial connects directly.
func (t Trigger) Publish(ctx context.Context, dial func(ctx context.Context, network, address string) (net.Conn, error)) error {
	if len(t.Relays) == 0 {
		return errors.New("the trigger has no relay")
	}
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	failures := make([]error, len(t.Relays))
	var publishing errgroup.Group
	publishing.SetLimit(8)
	for i, relay := range t.Relays {
		publishing.Go(func() error {
			if err := nostr.Publish(ctx, dial, relay, t.Event); err != nil {
				failures[i] = fmt.Errorf("%s: %w", relay, err)
			}
			return nil
		})
	}
	_ = publishing.Wait()
	if slices.Contains(failures, nil) {
		return nil
	}
	return errors.Join(failures...)
}
