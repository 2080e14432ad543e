package wire

import (
	"bytes"
	"encoding/base64"
	"slices"
	"testing"

	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/internal/test/vectors"
)

func TestPublishedKeyDerivation(t *testing.T) {
	var file struct {
		HKDF struct {
			Shared vectors.Hex `json:"shared_x_hex"`
			Key    vectors.Hex `json:"key_hex"`
		}
	}
	vectors.Read(t, "marmot/published.json", &file)
	if got := PushV1.key(file.HKDF.Shared); !bytes.Equal(got, file.HKDF.Key) {
		t.Errorf("got %x", got)
	}
}

func TestTokenVectors(t *testing.T) {
	var file struct {
		Secret string `json:"server_secret_hex"`
		Tokens []struct {
			Dialect  Dialect
			Platform byte
			Device   vectors.Hex `json:"device_token_hex"`
			Sealed   []byte      `json:"encrypted_token_base64"`
		}
	}
	vectors.ReadFile(t, "../../testdata/derived-tokens.json", &file)
	key, err := nostr.ParseSecretKey(file.Secret)
	if err != nil || len(file.Tokens) == 0 {
		t.Fatal("the file was not read:", err)
	}
	for _, v := range file.Tokens {
		if p, token, ok := Open(v.Dialect, key, v.Sealed); !ok || p != Platform(v.Platform) || !bytes.Equal(token, v.Device) {
			t.Errorf("%s opens to %s %x", v.Dialect, p, token)
		}
	}
}

func TestOpenChecksWhatIsInTheBox(t *testing.T) {
	server, once := nostr.NewSecretKey(), nostr.NewSecretKey()
	for _, c := range []struct {
		dialect Dialect
		header  []byte
		ok      bool
	}{
		{PushV1, []byte{1, 0, 1}, true}, {PushV1, []byte{2, 3, 253}, true}, {Draft, []byte{2, 0, 200}, true},
		{PushV1, []byte{2, 3, 254}, false}, {MIP05, []byte{1, 255, 255}, false}, {PushV1, []byte{1, 0, 0}, false},
		{PushV1, []byte{3, 0, 32}, false}, {Draft, []byte{1, 0, 33}, false}, {Draft, []byte{2, 0, 201}, false},
	} {
		aead, _ := c.dialect.cipher(once, server.Public())
		public, nonce, text := once.Public(), make([]byte, aead.NonceSize()), make([]byte, c.dialect.TokenSize()-boxAt-aead.Overhead())
		copy(text, c.header)
		if _, _, ok := Open(c.dialect, server, slices.Concat(public[:], nonce, aead.Seal(nil, nonce, text, nil))); ok != c.ok {
			t.Errorf("%+v: got %t", c, ok)
		}
	}
}

func TestSealRepeatsNothing(t *testing.T) {
	server, seen := nostr.NewSecretKey(), make(map[string]bool)
	for range 2 {
		sealed, _ := Seal(PushV1, server.Public(), FCM, []byte("token"))
		aead, _ := PushV1.cipher(server, nostr.PublicKey(sealed))
		text, _ := aead.Open(nil, sealed[keySize:boxAt], sealed[boxAt:], nil)
		seen[string(sealed[:keySize])], seen[string(sealed[keySize:boxAt])], seen[string(text[8:])] = true, true, true
	}
	if len(seen) != 6 {
		t.Error("two seals share a key, a nonce or their padding")
	}
}

func TestTellingDialectsApart(t *testing.T) {
	v1, mip, encoding := []string{"v", "marmot-push-v1"}, []string{"v", "mip05-v1"}, []string{"encoding", "base64"}
	zeros := func(n int) string { return base64.StdEncoding.EncodeToString(make([]byte, n)) }
	for i, c := range []struct {
		tags    [][]string
		content string
		want    Dialect
	}{
		{[][]string{v1}, zeros(32 * 1084), PushV1},
		{[][]string{v1}, zeros(33 * 1084), ""},
		{[][]string{v1}, zeros(1085), ""},
		{[][]string{v1}, zeros(280), ""},
		{[][]string{v1}, "", ""},
		{[][]string{v1}, zeros(1084) + "\n", ""},
		{[][]string{v1, encoding}, zeros(1084), ""},
		{[][]string{append(v1, "more")}, zeros(1084), ""},
		{[][]string{mip}, zeros(1084), MIP05},
		{[][]string{encoding, mip}, zeros(32 * 1084), MIP05},
		{[][]string{mip, encoding}, zeros(280), Draft},
		{[][]string{mip, {"encoding", "hex"}}, zeros(280), ""},
		{nil, zeros(100 * 280), Draft},
		{nil, zeros(101 * 280), ""},
		{nil, zeros(1084), ""},
	} {
		if got, _ := ParseTrigger(nostr.Event{Kind: kindTrigger, Tags: c.tags, Content: c.content}); got.Dialect != c.want {
			t.Errorf("row %d: got %q, want %q", i, got.Dialect, c.want)
		}
	}
}

func FuzzParseTrigger(f *testing.F) {
	f.Add("mip05-v1", Trigger{Draft, [][]byte{Padding(Draft)}}.Event().Content)
	f.Add("marmot-push-v1", Trigger{PushV1, [][]byte{Padding(PushV1)}}.Event().Content)
	f.Fuzz(func(t *testing.T, version, content string) {
		trigger, ok := ParseTrigger(nostr.Event{Kind: kindTrigger, Tags: [][]string{{"v", version}}, Content: content})
		if ok && trigger.Event().Content != content { // or a replay could pass under a second spelling
			t.Error("accepted content that is not in its one form")
		}
	})
}
