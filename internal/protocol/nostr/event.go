package nostr

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// The kinds that this package makes or reads.
const (
	KindGiftWrap = 1059
	kindSeal     = 13
	kindInbox    = 10050
	kindAuth     = 22242
)

// An Event is Nostr's one type of object. A rumour is an event with no signature.
type Event struct {
	ID        ID         `json:"id"`
	PubKey    PublicKey  `json:"pubkey"`
	CreatedAt int64      `json:"created_at"`
	Kind      int        `json:"kind"`
	Tags      [][]string `json:"tags"`
	Content   string     `json:"content"`
	Sig       Signature  `json:"sig,omitzero"`
}

// An ID is the hash of an event.
type ID [32]byte

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error { return DecodeHex(id[:], text) }

// A Signature is one of BIP-340.
type Signature [64]byte

// MarshalText implements encoding.TextMarshaler.
func (s Signature) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, s[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler. Some rumours have an empty one.
func (s *Signature) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	return DecodeHex(s[:], text)
}

// escaper has all the escapes of NIP-01, which are fewer than encoding/json's.
var escaper = strings.NewReplacer("\n", `\n`, `"`, `\"`, `\`, `\\`, "\r", `\r`, "\t", `\t`, "\b", `\b`, "\f", `\f`)

func quote(text string) string { return `"` + escaper.Replace(text) + `"` }

// array writes a JSON array with no spaces.
func array[T any](items []T, encode func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = encode(item)
	}
	return "[" + strings.Join(texts, ",") + "]"
}

// Hash returns what the event's ID must be.
func (e Event) Hash() ID {
	tags := array(e.Tags, func(tag []string) string { return array(tag, quote) })
	return sha256.Sum256(fmt.Appendf(nil, `[0,"%s",%d,%d,%s,%s]`, e.PubKey, e.CreatedAt, e.Kind, tags, quote(e.Content)))
}

// Valid reports whether the ID and the signature are right.
func (e Event) Valid() bool { return e.ID == e.Hash() && Signed(e.PubKey, e.ID, e.Sig) }

// Addresses reports whether an event has a p tag for a key.
func Addresses(e Event, key PublicKey) bool {
	want := key.String()
	return slices.ContainsFunc(e.Tags, func(tag []string) bool { return len(tag) >= 2 && tag[0] == "p" && tag[1] == want })
}

// by returns the event with its author and ID, but no signature.
func (e Event) by(author PublicKey) Event {
	e.PubKey = author
	if e.Tags == nil {
		e.Tags = [][]string{}
	}
	e.ID = e.Hash()
	return e
}

// Sign returns the event with its author, ID and signature.
func (k SecretKey) Sign(e Event) Event {
	e = e.by(k.public)
	e.Sig = k.sign(e.ID, random32())
	return e
}
