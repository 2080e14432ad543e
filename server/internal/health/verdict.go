package health

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// A Cause is why a phone does or does not get its pushes. Programs may rely on these words.
type Cause string

// The causes of refusals, which are those of verdicts too.
const (
	WrongLogin    Cause = "wrong_login"
	Outside       Cause = "outside"
	ReadForbidden Cause = "read_forbidden"
	ReadLimited   Cause = "read_limited"
	OldURL        Cause = "old_url"
	PushForbidden Cause = "push_forbidden"
	PushUnsigned  Cause = "push_unsigned"
	PushLimited   Cause = "push_limited"
)

// A Verdict is one sentence, and what to do about it.
type Verdict struct {
	Cause   Cause  `json:"cause"`
	Fault   bool   `json:"fault"`
	Verdict string `json:"verdict"`
	Cure    string `json:"cure,omitempty"`
}

const (
	heardLately = 6 * time.Minute // longer than any sensible keepalive
	answerTime  = time.Minute     // in which a WebSocket confirms a push
)

// judge names the first thing that stands between a sender and the phone.
func (b *Book) judge(r *Report, f *facts) Verdict {
	fault := func(cause Cause, verdict, cure string) Verdict { return Verdict{cause, true, verdict, cure} }
	invite := "tacet device invite " + r.Name
	if r.Shared {
		invite = "tacet device invite NAME"
	}
	push, read, away := f.Live.PushRefusal, f.Live.ReadRefusal, r.Streams == 0
	if push.Time.Before(r.LastAccepted) {
		push = Refusal{}
	}
	if !away || read.Time.Before(r.LastSeen) {
		read = Refusal{}
	}
	switch {
	case f.user.Device != nil && f.user.Device.Removed:
		return Verdict{"removed", false, "It was removed, and senders are told that its endpoints are gone.", "To free them: tacet device release " + r.Name}
	case read.Cause == WrongLogin:
		return fault(read.Cause, "It connects with a wrong password or token.", "Delete the old login in its push app, and give it a new link: "+invite)
	case read.Cause == Outside:
		return fault(read.Cause, "It connects from outside the private network, where it may not read.",
			"Switch its tunnel on, or set public-device-access: true and give it a device's login: "+invite)
	case read.Cause == ReadForbidden:
		return fault(read.Cause, "The rules do not let it read its topics.", "See them with: tacet access "+r.Name)
	case read.Cause == ReadLimited:
		return fault(read.Cause, "Its reads are refused: "+read.Detail+".", "If that lasts, raise the limit that it names; see docs/access.md.")
	case push.Cause == OldURL:
		return fault(push.Cause, "Its pushes are dropped, because they come under an old URL, "+push.Detail+".",
			"Add that to base-url-aliases, or have the app register again.")
	case push.Cause == PushForbidden:
		return fault(push.Cause, "Its pushes are refused, because their sender may not write to its endpoints.",
			"Check public-access, and allow it with: tacet access everyone 'up*' write-only")
	case push.Cause == PushUnsigned:
		return fault(push.Cause, "Its pushes are refused, because they lack the signature that their app asked for.",
			"Check the sender's VAPID key and clock. If the key has changed, have the app register again.")
	case push.Cause == PushLimited:
		return fault(push.Cause, "Its pushes are refused: "+push.Detail+".", "If that lasts, raise the limit that it names; see docs/limits.md.")
	case len(r.Withheld) > 0:
		owner := slices.Min(slices.Collect(maps.Keys(r.Withheld)))
		kind := "user"
		if b.Access.Snapshot().User(owner).IsDevice() {
			kind = "device"
		}
		return fault("other_owner", fmt.Sprintf("Its pushes are withheld, because %s %s owns %s.", kind, owner, count(r.Withheld[owner], "endpoint")+" of it"),
			fmt.Sprintf("If that was its earlier login: tacet %s release %s", kind, owner))
	case away && time.Since(r.LastHeard) < heardLately && time.Since(r.LastSeen) > heardLately:
		return fault("app_not_connected", "Its tunnel is up, but its push app does not connect.", "Open the app, and check its server's URL and its battery exemption.")
	case away && r.LastSeen.IsZero():
		return fault("never_connected", "It has never connected.", "Have its owner open the link, or make a new one: "+invite)
	case away && r.Waiting > 0:
		return fault("away", fmt.Sprintf("It is not connected, and has %s waiting.", count(r.Waiting, "push")), "Open its push app, and check its network and its battery exemption.")
	case away:
		return Verdict{"away", false, "It is not connected, and nothing waits for it.", ""}
	case r.Forbidden > 0:
		return fault("topics_forbidden", fmt.Sprintf("It is connected, but the rules withhold %s from it.", count(r.Forbidden, "topic")),
			"See them with tacet access "+r.Name+", or remove the topics in its push app.")
	case r.Endpoints == 0:
		return fault("no_endpoint", "It is connected, but no app on it has registered for pushes.", "In the chat app, choose the push app as the provider.")
	case r.Waiting > 0 && time.Since(r.WaitingSince) > answerTime && r.Protocols["websocket"] == r.Streams && !r.Shared:
		return fault("silent", "It seems connected, but does not answer.", "Its network has probably dropped. If that lasts, open its push app.")
	case r.LastAccepted.IsZero():
		return Verdict{"no_push_yet", false, "It is connected, and no push has come for it yet.", "If one should have, use the chat app's test of notifications."}
	}
	return Verdict{"ok", false, "It is connected, and gets its pushes.", ""}
}

func count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case noun == "push":
		return fmt.Sprint(n, " pushes")
	}
	return fmt.Sprint(n, " ", noun, "s")
}
