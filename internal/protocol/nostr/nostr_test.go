package nostr

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/vectors"
)

func TestBlindingChangesNoResult(t *testing.T) {
	for range 16 { // so that keys and nonces of both parities occur
		plain, peer, id, auxiliary := btcec.PrivKeyFromScalar(randomScalar()), NewSecretKey().Public(), random32(), random32()
		key := must.Get(ParseSecretKey(fmt.Sprintf("%x", plain.Serialize())))
		if !bytes.Equal(must.Get(key.SharedX(peer)), btcec.GenerateSharedSecret(plain, must.Get(schnorr.ParsePubKey(peer[:])))) {
			t.Error("the shared secret is not btcec's")
		}
		if key.sign(id, auxiliary) != Signature(must.Get(schnorr.Sign(plain, id[:], schnorr.CustomNonce(auxiliary))).Serialize()) {
			t.Error("the signature is not btcec's")
		}
	}
}

func TestHashEscapesOnlyWhatNIP01Does(t *testing.T) {
	e := Event{CreatedAt: 1, Kind: 2, Tags: [][]string{{}, {"a", `"`}}, Content: "<&>\u2028é\n\r\t\b\f\\"}
	if want := `[0,"` + e.PubKey.String() + `",1,2,[[],["a","\""]],"<&>` + "\u2028" + `é\n\r\t\b\f\\"]`; e.Hash() != sha256.Sum256([]byte(want)) {
		t.Errorf("the ID is not the hash of %s", want)
	}
}

func TestNIP59Example(t *testing.T) {
	var example struct {
		Recipient string `json:"recipient_secret_hex"`
		Wrap      Event  `json:"gift_wrap"`
		Rumor     Event
	}
	vectors.Read(t, "nostr/nip59-example.json", &example)
	rumor, err := must.Get(ParseSecretKey(example.Recipient)).Unwrap(example.Wrap)
	if !example.Wrap.Valid() || !reflect.DeepEqual(rumor, example.Rumor) {
		t.Errorf("got %+v, %v", rumor, err)
	}
}

func TestUnwrapChecksEachLayer(t *testing.T) {
	server, author, other := NewSecretKey(), NewSecretKey(), NewSecretKey()
	rumor := Event{Kind: 446, Content: "text"}.by(author.public)
	seal := func(rumor, form Event) Event { return must.Get(author.enclose(rumor, server.public, form)) }
	good := seal(rumor, Event{Kind: kindSeal})
	redated, resigned, misnamed, unnamed := good, good, rumor, rumor
	redated.CreatedAt++
	resigned.Sig = other.sign(good.ID, random32())
	misnamed.ID[0]++
	unnamed.ID = ID{}
	for name, c := range map[string]struct {
		seal Event
		ok   bool
	}{
		"a good seal":               {good, true},
		"a rumor with no ID":        {seal(unnamed, Event{Kind: kindSeal}), true},
		"a seal of another kind":    {seal(rumor, Event{Kind: 14}), false},
		"a seal with tags":          {seal(rumor, Event{Kind: kindSeal, Tags: [][]string{{"p"}}}), false},
		"a seal with a wrong ID":    {redated, false},
		"a seal signed by another":  {resigned, false},
		"a seal for another":        {must.Get(author.enclose(rumor, other.public, Event{Kind: kindSeal})), false},
		"a rumor by another":        {seal(rumor.by(other.public), Event{Kind: kindSeal}), false},
		"a rumor with a wrong ID":   {seal(misnamed, Event{Kind: kindSeal}), false},
		"a rumor that is signed":    {seal(author.Sign(rumor), Event{Kind: kindSeal}), false},
		"a rumor in place of seals": {rumor, false},
	} {
		if _, err := server.Unwrap(must.Get(other.enclose(c.seal, server.public, Event{Kind: KindGiftWrap}))); (err == nil) != c.ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestKeysAsPeoplePasteThem(t *testing.T) {
	key := NewSecretKey()
	nsec := encodeBech32("nsec", key.scalar.Bytes())
	for _, text := range []string{key.Reveal() + "\r\n", strings.ToUpper(key.Reveal()), " " + nsec, "nostr:" + strings.ToUpper(nsec), `"` + nsec + `"`} {
		if got, err := ParseSecretKey(text); got.Public() != key.Public() {
			t.Errorf("%q: %v", text, err)
		}
	}
	for text, want := range map[string]string{
		"": "neither", key.Reveal()[2:]: "neither", nsec[:len(nsec)-1]: "checksum", nsec + "q": "checksum", key.Public().Npub(): "a public key",
	} {
		if _, err := ParseSecretKey(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if printed := fmt.Sprintf("%v %+v %s %x", key, struct{ key SecretKey }{key}, key, key); strings.Contains(printed, key.Reveal()) {
		t.Errorf("the key prints: %s", printed)
	}
}

func FuzzParsePublicKey(f *testing.F) {
	f.Add(NewSecretKey().Public().Npub())
	f.Add("npub1")
	f.Fuzz(func(t *testing.T, text string) {
		if key, err := ParsePublicKey(text); err == nil && must.Get(ParsePublicKey(key.Npub())) != key {
			t.Errorf("%s does not survive its npub", key)
		}
	})
}

func FuzzParseMessage(f *testing.F) {
	for _, seed := range []string{`["EVENT","a",{"kind":1}]`, `["EVENT","",{}]`, `["CLOSED","a","blocked: 192.0.2.1"]`, `["OK",null,true]`, `["AUTH"]`, `[]`, `{`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		// An empty name would match a subscription or a request that does not exist.
		m, ok := parseMessage(data)
		if ok && m.Subscription+m.Challenge == "" && m.About == (ID{}) || strings.ContainsAny(string(m.Refusal), ":.") {
			t.Errorf("got %+v", m)
		}
	})
}
