package client

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
)

// The kinds of gossip.
const (
	KindUpdate  = 447 // a leaf's own tokens, a request for others', or both
	KindList    = 448 // anyone's tokens
	KindRemoval = 449 // anyone's removals
)

const (
	mostEntries  = 32
	mostHave     = 4096
	repliers     = 3
	haveSize     = 8        // bytes of a digest
	contentLimit = 40 << 10 // leaves room for MLS and base64 in an event of 64 KiB
)

// A Message is gossip: the kind, tags and content of an unsigned event, which
// the caller sends inside the group. No server sees it.
type Message struct {
	Kind    int
	Tags    [][]string
	Content string
}

func encode(kind int, records []record, have []string) Message {
	content := struct {
		Version  Dialect  `json:"v"`
		Tokens   []record `json:"tokens,omitzero"`
		Removals []record `json:"removals,omitzero"`
		Have     []string `json:"have,omitzero"`
	}{Version: PushV1, Have: have}
	records = append([]record{}, records...)
	if kind == KindRemoval {
		content.Removals = records
	} else {
		content.Tokens = records
	}
	text, _ := json.Marshal(content) // these types always encode
	return Message{kind, [][]string{{"v", string(PushV1)}}, string(text)}
}

// decode returns a message's entries, and its "have" as it stands.
func decode(m Message) (entries []json.RawMessage, have json.RawMessage, _ error) {
	var content struct {
		V                      Dialect
		Tokens, Removals, Have json.RawMessage
	}
	if m.Kind < KindUpdate || m.Kind > KindRemoval || json.Unmarshal([]byte(m.Content), &content) != nil || content.V != PushV1 {
		return nil, nil, errors.New("this is not gossip of marmot-push-v1")
	}
	list := content.Tokens
	if m.Kind == KindRemoval {
		list = content.Removals
	}
	if list != nil && json.Unmarshal(list, &entries) != nil || len(entries) > mostEntries {
		return nil, nil, errors.New("the entries are not an array of at most 32")
	}
	return entries, content.Have, nil
}

// split encodes records as few messages as their size allows.
func split(kind int, records []record) (messages []Message) {
	for len(records) > 0 {
		n := min(len(records), mostEntries)
		m := encode(kind, records[:n], nil)
		for n > 1 && len(m.Content) > contentLimit {
			n--
			m = encode(kind, records[:n], nil)
		}
		messages, records = append(messages, m), records[n:]
	}
	return messages
}

func relay(records []record) []Message {
	removals := filter(records, record.isRemoval)
	return append(split(KindList, slices.DeleteFunc(records, record.isRemoval)), split(KindRemoval, removals)...)
}

// Snapshot returns every token and removal. Send it after adding members.
func (l *List) Snapshot() []Message { return relay(l.all()) }

func (r record) shortDigest() string { return base64.StdEncoding.EncodeToString(r.digest[:haveSize]) }

// Announce returns a leaf's own tokens with a summary of the list, so that
// others can send what it lacks. Send it a minute or more after joining, and
// then about weekly.
func (l *List) Announce(own Leaf) Message {
	tokens := slices.DeleteFunc(slices.Clone(l.records[own]), record.isRemoval)
	have, room := []string{}, contentLimit-len(encode(KindUpdate, tokens, nil).Content)
	for _, r := range l.all() {
		room -= len(r.shortDigest() + `"",`)
		if room > 0 {
			have = append(have, r.shortDigest())
		}
	}
	return encode(KindUpdate, tokens, have)
}

// Repair returns what the sender of an announcement or a request lacks. Any
// other message gets nothing. Apply the message first, and see ReplyRank.
func (l *List) Repair(m Message) []Message {
	entries, have, err := decode(m)
	if err != nil || m.Kind != KindUpdate || have == nil && len(entries) > 0 {
		return nil
	}
	var elements []json.RawMessage
	if have != nil && (json.Unmarshal(have, &elements) != nil || elements == nil || len(elements) > mostHave) {
		return nil
	}
	held := make(map[string]bool)
	for _, element := range elements {
		var digest string
		if json.Unmarshal(element, &digest) == nil {
			held[digest] = true
		}
	}
	return relay(filter(l.all(), func(r record) bool { return !held[r.shortDigest()] }))
}

// ReplyRank says whether a leaf is one of the three that answer the announcement
// with this event ID, and how many turns it waits first.
func (l *List) ReplyRank(id [32]byte, announcer, own Leaf) (rank int, replies bool) {
	key := func(leaf Leaf) []byte {
		sum := sha256.Sum256(binary.BigEndian.AppendUint32(id[:], leaf.Index))
		return sum[:]
	}
	ownKey := key(own)
	for leaf := range l.records {
		if leaf != announcer && bytes.Compare(key(leaf), ownKey) < 0 {
			rank++
		}
	}
	return rank, own != announcer && rank < repliers
}
