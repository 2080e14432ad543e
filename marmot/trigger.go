package marmot

import (
	"crypto/hmac"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/marmot/internal/wire"
)

const (
	oldest, newest = 10 * time.Minute, 5 * time.Minute
	remembered     = oldest + newest + time.Second // for as long as its date, in whole seconds, could be accepted
	mostRemembered = 1 << 18

	oldestWrap = nostr.Backdating + time.Hour // for a sender whose clock is slow
	unwrapCost = 4                            // two signatures and two key agreements
)

// A digest stands for what a key has received, under a secret that lives as long as the process.
type digest [16]byte

func (in *inbox) digest(parts ...[]byte) digest {
	mac, own := hmac.New(sha256.New, in.secret), in.app.Key.Public()
	mac.Write(own[:])
	for _, part := range parts {
		mac.Write(part)
	}
	return digest(mac.Sum(nil))
}

// receive takes whatever a relay has sent as an event. The cheap checks come first.
func (in *inbox) receive(wrap nostr.Event) triggerResult {
	now, key := time.Now(), in.app.Key
	if wrap.Kind != nostr.KindGiftWrap || !nostr.Addresses(wrap, key.Public()) || wrap.CreatedAt < now.Add(-oldestWrap).Unix() {
		return triggerUnwanted
	}
	wrapped := in.digest(wrap.ID[:])
	if _, seen := in.seen.Get(wrapped); seen {
		return triggerRepeated
	}
	if !in.budget.AllowN(now, unwrapCost) {
		in.warnings.Warn("Marmot triggers are being dropped: this relay sends more than marmot-limit-burst and marmot-limit-replenish allow")
		return triggerLimited
	}
	// An ID counts as seen only once it is verified, or a forgery could bar the real event.
	if !wrap.Valid() {
		return triggerInvalid
	}
	if !in.seen.Add(wrapped, struct{}{}) {
		return triggerRepeated
	}
	rumor, err := key.Unwrap(wrap)
	if err != nil {
		return triggerInvalid
	}
	trigger, ok := wire.ParseTrigger(rumor)
	switch {
	case !ok:
		return triggerInvalid
	case !slices.Contains(in.settings.Dialects, trigger.Dialect):
		return triggerUnwanted
	case isStale(rumor, now):
		return triggerStale
	// Some clients send the same content for each message. The author is new each
	// time, and stays the same when a seal is wrapped again.
	case !in.seen.Add(in.digest(rumor.PubKey[:], []byte(rumor.Content)), struct{}{}):
		return triggerRepeated
	}
	// Copies of this trigger are refused from now on, so it is finished even if that overdraws the budget.
	in.budget.ReserveN(now, len(trigger.Chunks))
	in.wake(trigger)
	return triggerAccepted
}

// isStale is false for a rumour (an unsigned event) with no tags, since the first draft gives it a random date.
func isStale(rumor nostr.Event, now time.Time) bool {
	return len(rumor.Tags) > 0 && (rumor.CreatedAt < now.Add(-oldest).Unix() || rumor.CreatedAt > now.Add(newest).Unix())
}

// wake opens each chunk, and wakes a device once however often it is named.
func (in *inbox) wake(trigger wire.Trigger) {
	type device struct {
		platform wire.Platform
		token    string
	}
	woken := make(map[device]bool)
	for _, chunk := range trigger.Chunks {
		platform, token, ok := wire.Open(trigger.Dialect, in.app.Key, chunk)
		d := device{platform, string(token)}
		if !ok || woken[d] {
			in.countChunk(chunkSkipped)
			continue
		}
		woken[d] = true
		var err error
		if platform == wire.APNs {
			err = in.app.Waker.WakeMarmotAPNs(token)
		} else {
			err = in.app.Waker.WakeMarmotFCM(d.token)
		}
		if err != nil {
			in.countChunk(chunkRefused)
		} else {
			in.countChunk(chunkQueued)
		}
	}
}
