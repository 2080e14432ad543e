package nostr

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"time"
)

// Backdating is how far before its true time a seal or a gift wrap may be dated.
const Backdating = 48 * time.Hour

// Wrap seals a rumour and gift-wraps it, each under a key that is used once.
func Wrap(rumor Event, to PublicKey) (Event, error) {
	author := NewSecretKey()
	seal, err := author.enclose(rumor.by(author.public), to, Event{Kind: kindSeal})
	if err != nil {
		return Event{}, err
	}
	return NewSecretKey().enclose(seal, to, Event{Kind: KindGiftWrap, Tags: [][]string{{"p", to.String()}}})
}

func (k SecretKey) enclose(inner Event, to PublicKey, outer Event) (Event, error) {
	key, err := k.conversationWith(to)
	if err != nil {
		return Event{}, err
	}
	text, _ := json.Marshal(inner) // an event always encodes
	outer.Content = key.encrypt(text, random32())
	outer.CreatedAt = time.Now().Add(-rand.N(Backdating)).Unix()
	return k.Sign(outer), nil
}

// Unwrap returns the rumour in a gift wrap, which the caller has found Valid.
func (k SecretKey) Unwrap(wrap Event) (Event, error) {
	seal, err := k.disclose(wrap)
	if err != nil {
		return Event{}, err
	}
	if seal.Kind != kindSeal || len(seal.Tags) > 0 || !seal.Valid() {
		return Event{}, errors.New("the gift wrap holds no valid seal")
	}
	rumor, err := k.disclose(seal)
	if err != nil {
		return Event{}, err
	}
	if rumor.PubKey != seal.PubKey || rumor.Sig != (Signature{}) || rumor.ID != (ID{}) && rumor.ID != rumor.Hash() {
		return Event{}, errors.New("the seal holds no rumor by its own author")
	}
	return rumor, nil
}

func (k SecretKey) disclose(outer Event) (inner Event, _ error) {
	key, err := k.conversationWith(outer.PubKey)
	if err != nil {
		return Event{}, err
	}
	text, err := key.decrypt(outer.Content)
	if err != nil {
		return Event{}, err
	}
	if json.Unmarshal(text, &inner) != nil {
		return Event{}, errors.New("the content is not an event")
	}
	return inner, nil
}
