package client

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tacet-push/tacet/internal/protocol/nostr"
)

// DraftGossip is gossip in MIP-05's first form, with its tokens in tags. It has
// neither signatures nor dates: any member can speak for any leaf, and only
// MLS's order decides between two messages. So a List does not take it.
type DraftGossip struct {
	Kind    int
	Tokens  map[uint32][]Token // by the index of their leaf
	Request string             // the ID of the event that a KindList answers
}

// Message encodes the gossip. A KindRemoval has no tokens, and means the sender's.
func (g DraftGossip) Message() Message {
	m := Message{Kind: g.Kind, Tags: [][]string{}}
	for leaf, tokens := range g.Tokens {
		for _, t := range tokens {
			tag := []string{"token", base64.StdEncoding.EncodeToString(t.Sealed), t.Server.Key.String(), t.Server.Relay}
			if g.Kind == KindList {
				tag = append(tag, strconv.FormatUint(uint64(leaf), 10))
			}
			m.Tags = append(m.Tags, tag)
		}
	}
	slices.SortFunc(m.Tags, slices.Compare)
	if g.Kind == KindList {
		m.Tags = append(m.Tags, []string{"e", g.Request})
	}
	return m
}

// ParseDraftGossip checks a message from the leaf that MLS names as its sender.
func ParseDraftGossip(m Message, sender uint32) (DraftGossip, error) {
	if m.Kind < KindUpdate || m.Kind > KindRemoval || m.Content != "" {
		return DraftGossip{}, errors.New("this is not gossip of MIP-05")
	}
	g := DraftGossip{Kind: m.Kind, Tokens: make(map[uint32][]Token)}
	for i, tag := range m.Tags {
		switch {
		case len(tag) < 2 || m.Kind == KindRemoval:
		case tag[0] == "e":
			g.Request = tag[1]
		case tag[0] == "token":
			if err := g.add(tag[1:], sender); err != nil {
				return DraftGossip{}, fmt.Errorf("tag %d: %w", i+1, err)
			}
		}
	}
	return g, nil
}

// add takes a token, its server, a relay hint unless the sender predates those, and in a list the leaf.
func (g DraftGossip) add(values []string, leaf uint32) error {
	if last := len(values) - 1; g.Kind == KindList {
		index, err := strconv.ParseUint(values[last], 10, 32)
		if err != nil {
			return errors.New("it does not end in a leaf's index")
		}
		values, leaf = values[:last], uint32(index)
	}
	var t Token
	if len(values) < 2 || t.Server.Key.UnmarshalText([]byte(values[1])) != nil {
		return errors.New("it names no server")
	}
	if len(values) > 2 {
		t.Server.Relay = values[2]
	}
	sealed, ok := nostr.DecodeBase64(values[0])
	for _, t.Server.Dialect = range []Dialect{Draft, MIP05} {
		t.Sealed = sealed
		if ok && t.isWhole() {
			g.Tokens[leaf] = append(g.Tokens[leaf], t)
			return nil
		}
	}
	return errors.New("its token is not 280 or 1084 bytes in base64")
}
