package client

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/protocol/nostr"
)

const (
	kindProof       = 451
	kindLegacyProof = 450
	mostAhead       = time.Hour
)

// A Leaf is one device's place in an MLS group.
type Leaf struct {
	Member PublicKey
	Index  uint32
}

// A Signer signs an event with a member's key. The event is never published.
type Signer func(Event) (Signature, error)

// NewSigner returns the signer for a secret key, in hexadecimal or as an nsec,
// and the member whose key it is.
func NewSigner(secret string) (Signer, PublicKey, error) {
	key, err := nostr.ParseSecretKey(secret)
	if err != nil {
		return nil, PublicKey{}, err
	}
	return func(e Event) (Signature, error) { return key.Sign(e).Sig, nil }, key.Public(), nil
}

// A record is a token that its owner has signed. With no token it is a removal.
type record struct {
	Member      PublicKey   `json:"member_id_hex"`
	Leaf        uint32      `json:"leaf_index"`
	Platform    Platform    `json:"platform"`
	Fingerprint Fingerprint `json:"token_fingerprint"`
	Server      PublicKey   `json:"server_pubkey_hex"`
	Relay       string      `json:"relay_hint,omitempty"`
	Sealed      []byte      `json:"encrypted_token,omitempty"`
	Millis      uint64      `json:"owner_ts"`
	Sig         Signature   `json:"owner_sig"`

	digest [sha256.Size]byte // in its group
}

// parseRecord checks all but the signature. A field that is left out stays zero,
// and the signature then fails unless its owner signed that.
func parseRecord(text json.RawMessage, removal bool) (r record, _ error) {
	if json.Unmarshal(text, &r) != nil {
		return record{}, errors.New("a field is malformed")
	}
	if removal {
		r.Relay, r.Sealed = "", nil
	} else if r.isRemoval() {
		return record{}, errors.New("it has no token")
	}
	return r.checked()
}

func (r record) checked() (record, error) {
	if strings.TrimSpace(r.Relay) == "" {
		r.Relay = ""
	}
	switch {
	case r.Platform != APNs && r.Platform != FCM:
		return record{}, errors.New("it has no platform")
	case !r.isRemoval() && len(r.Sealed) != PushV1.TokenSize():
		return record{}, errors.New("its token has the wrong size")
	case len(r.Relay) > math.MaxUint16:
		return record{}, errors.New("its relay hint is too long")
	case r.Millis > uint64(time.Now().Add(mostAhead).UnixMilli()):
		return record{}, errors.New("it is dated more than an hour ahead")
	}
	return r, nil
}

func (r record) isRemoval() bool { return r.Sealed == nil }

func (r record) owner() Leaf { return Leaf{r.Member, r.Leaf} }

// rivals reports whether two records of one leaf compete for the same place.
func (r record) rivals(other record) bool {
	return r.Platform == other.Platform && r.Server == other.Server
}

// compare puts records into the order in which they replace each other.
func (r record) compare(other record) int {
	return cmp.Or(cmp.Compare(r.Millis, other.Millis), bytes.Compare(r.digest[:], other.digest[:]))
}

func (r record) token() Token {
	return Token{Server{r.Server, PushV1, r.Relay}, slices.Clone(r.Sealed), r.Platform, r.Fingerprint}
}

func (r record) domain() string {
	if r.isRemoval() {
		return "marmot-push-token-removal-v1"
	}
	return "marmot-push-token-record-v1"
}

func (r record) digestIn(group []byte) [sha256.Size]byte {
	big := binary.BigEndian
	return sha256.Sum256(slices.Concat(
		[]byte(r.domain()), big.AppendUint16(nil, uint16(len(group))), group,
		r.Member[:], big.AppendUint32(nil, r.Leaf), []byte{byte(r.Platform)}, r.Server[:], r.Fingerprint[:],
		big.AppendUint64(nil, r.Millis), big.AppendUint16(nil, uint16(len(r.Relay))), []byte(r.Relay), r.Sealed,
	))
}

// proof returns the event whose signature the record carries.
func (r record) proof(kind int, group []byte) Event {
	e := Event{PubKey: r.Member, Kind: kind, Content: base64.StdEncoding.EncodeToString(r.Sealed), Tags: [][]string{
		{"d", r.domain()},
		{"group_id", hex.EncodeToString(group)},
		{"member_id", r.Member.String()},
		{"leaf_index", strconv.FormatUint(uint64(r.Leaf), 10)},
		{"platform", r.Platform.String()},
		{"server_pubkey", r.Server.String()},
		{"token_fingerprint", r.Fingerprint.String()},
		{"owner_ts", strconv.FormatUint(r.Millis, 10)},
		{"relay_hint", r.Relay},
	}}
	if !r.isRemoval() {
		e.Tags = append(e.Tags, []string{"encrypted_token_encoding", "base64"})
	}
	e.ID = e.Hash()
	return e
}
