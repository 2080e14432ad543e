package nostr

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"testing"

	"golang.org/x/crypto/chacha20"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/vectors"
)

type nip44Case struct {
	Sec1, Sec2, Plaintext, Payload, Pattern, Note string
	Repeat                                        int
	Pub2, Nonce                                   vectors.Hex
	Key                                           vectors.Hex `json:"conversation_key"`
	PayloadSum                                    vectors.Hex `json:"payload_sha256"`
	Length                                        int         `json:"plaintext_len"`
}

func (c nip44Case) conversation() (conversation, error) {
	key, err := ParseSecretKey(c.Sec1)
	if err != nil {
		return nil, err
	}
	if c.Sec2 != "" {
		return key.conversationWith(must.Get(ParseSecretKey(c.Sec2)).Public())
	}
	return key.conversationWith(PublicKey(c.Pub2))
}

func (c nip44Case) roundTrip(t *testing.T, text string) {
	t.Helper()
	payload := conversation(c.Key).encrypt([]byte(text), [32]byte(c.Nonce))
	if sum := sha256.Sum256([]byte(payload)); payload != c.Payload && !bytes.Equal(sum[:], c.PayloadSum) {
		t.Errorf("%d bytes encrypt to the wrong payload", len(text))
	}
	if got, err := conversation(c.Key).decrypt(payload); string(got) != text {
		t.Errorf("%d bytes do not come back: %v", len(text), err)
	}
}

func TestNIP44Vectors(t *testing.T) {
	var file struct {
		V2 struct {
			Valid, Invalid struct {
				Keys     []nip44Case `json:"get_conversation_key"`
				Messages []nip44Case `json:"encrypt_decrypt"`
				Long     []nip44Case `json:"encrypt_decrypt_long_msg"`
				Decrypt  []nip44Case
				Lengths  [][2]int `json:"calc_padded_len"`
				Derived  struct {
					Key  vectors.Hex `json:"conversation_key"`
					Keys []map[string]vectors.Hex
				} `json:"get_message_keys"`
			}
		}
	}
	vectors.Read(t, "nostr/nip44.vectors.json", &file)
	valid, invalid := file.V2.Valid, file.V2.Invalid
	if len(valid.Keys)*len(valid.Messages)*len(valid.Long)*len(valid.Lengths)*len(valid.Derived.Keys)*len(invalid.Keys)*len(invalid.Decrypt) == 0 {
		t.Fatal("a part of the file was not read")
	}
	for _, c := range append(valid.Keys, valid.Messages...) {
		if got, err := c.conversation(); !bytes.Equal(got, c.Key) {
			t.Errorf("%s gave the key %x, %v", c.Sec1, got, err)
		}
	}
	for _, c := range append(valid.Messages, valid.Long...) {
		c.roundTrip(t, c.Plaintext+strings.Repeat(c.Pattern, c.Repeat))
	}
	for _, pair := range valid.Lengths {
		if got := paddedLength(pair[0]); got != pair[1] {
			t.Errorf("%d is padded to %d, want %d", pair[0], got, pair[1])
		}
	}
	for _, want := range valid.Derived.Keys {
		cipher, macKey := conversation(valid.Derived.Key).messageKeys(want["nonce"])
		if *cipher != *must.Get(chacha20.NewUnauthenticatedCipher(want["chacha_key"], want["chacha_nonce"])) || !bytes.Equal(macKey, want["hmac_key"]) {
			t.Errorf("wrong keys for the nonce %x", want["nonce"])
		}
	}
	for _, c := range invalid.Keys {
		if _, err := c.conversation(); err == nil {
			t.Errorf("accepted: %s", c.Note)
		}
	}
	for _, c := range invalid.Decrypt {
		if _, err := conversation(c.Key).decrypt(c.Payload); err == nil {
			t.Errorf("accepted: %s", c.Note)
		}
	}
}

func TestNIP44ExtendedLength(t *testing.T) {
	var file struct {
		nip44Case
		Cases []nip44Case
	}
	vectors.Read(t, "nostr/nip44-extended-length.json", &file)
	for _, c := range file.Cases {
		c.Key, c.Nonce = file.Key, file.Nonce
		c.roundTrip(t, strings.Repeat("a", c.Length))
	}
}

func FuzzDecrypt(f *testing.F) {
	f.Add(append([]byte{0, 1, 'a'}, make([]byte, 31)...))
	f.Add(append([]byte{0, 0, 0, 0, 0, 1}, make([]byte, 32)...))
	f.Add(append([]byte{0, 0, 255, 255, 255, 255}, make([]byte, 32)...))
	// The block gets a good MAC, as any sender's does.
	f.Fuzz(func(t *testing.T, block []byte) {
		key, body := conversation(make([]byte, 32)), append(make([]byte, nonceSize), block...)
		cipher, macKey := key.messageKeys(body[:nonceSize])
		cipher.XORKeyStream(body[nonceSize:], block)
		payload := base64.StdEncoding.EncodeToString(append(append([]byte{nip44Version}, body...), authenticate(macKey, body)...))
		if text, err := key.decrypt(payload); err == nil && len(key.encrypt(text, [32]byte{})) != len(payload) {
			t.Errorf("accepted %d bytes in a block of %d", len(text), len(block))
		}
	})
}
