package nostr

import (
	"encoding/json"
	"slices"
	"strings"
)

// A Verb is the first word of a relay's message.
type Verb string

// The verbs that matter. NOTICE is for people, and is skipped.
const (
	VerbEvent  Verb = "EVENT"
	VerbEOSE   Verb = "EOSE"
	VerbClosed Verb = "CLOSED"
	VerbOK     Verb = "OK"
	VerbAuth   Verb = "AUTH"
)

// A Message is what a relay has said. None of it is verified.
type Message struct {
	Verb         Verb
	Subscription string  // of EVENT, EOSE and CLOSED
	Event        Event   // of EVENT
	About        ID      // of OK
	Accepted     bool    // of OK
	Refusal      Refusal // of CLOSED, and of OK unless Accepted
	Challenge    string  // of AUTH
}

// A Refusal is the standard word with which a relay's reason begins. The rest is
// the relay's own text, which belongs in no log.
type Refusal string

// AuthRequired asks the client to answer a challenge, and then to try again.
const AuthRequired Refusal = "auth-required"

var refusals = []Refusal{AuthRequired, "restricted", "blocked", "rate-limited", "invalid", "pow", "mute", "duplicate", "error"}

func (r Refusal) Error() string { return string(r) }

func parseMessage(data []byte) (m Message, ok bool) {
	var parts []json.RawMessage
	has := func(i int, into any) bool { return i < len(parts) && json.Unmarshal(parts[i], into) == nil }
	reason := func(i int) Refusal {
		var text string
		has(i, &text)
		if word, _, _ := strings.Cut(text, ":"); slices.Contains(refusals, Refusal(word)) {
			return Refusal(word)
		}
		return "no standard reason"
	}
	if json.Unmarshal(data, &parts) != nil || !has(0, &m.Verb) {
		return Message{}, false
	}
	switch m.Verb {
	case VerbEvent:
		ok = has(1, &m.Subscription) && m.Subscription != "" && has(2, &m.Event)
	case VerbEOSE, VerbClosed:
		ok, m.Refusal = has(1, &m.Subscription) && m.Subscription != "", reason(2)
	case VerbOK:
		ok, m.Refusal = has(1, &m.About) && m.About != ID{} && has(2, &m.Accepted), reason(3)
	case VerbAuth:
		ok = has(1, &m.Challenge) && m.Challenge != ""
	}
	return m, ok
}
