package ohttp

import (
	"bytes"
	"encoding/hex"
	"errors"
	"reflect"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/vectors"
)

// crypto/hpke takes no ephemeral key, so the example's request is opened and not made.
func TestExampleOfRFC9458(t *testing.T) {
	vector := vectors.Fields(t, "ietf/rfc9458-appendix-a.json")
	key := must.Get(NewKey(1, vector("gateway_secret_key")))
	request, exchange, err := key.Open(vector("encapsulated_request"))
	if err != nil {
		t.Fatal(err)
	}
	for name, got := range map[string][]byte{
		"key_config":            key.Config(),
		"bhttp_request":         request.encode(),
		"exported_secret":       exchange.secret,
		"encapsulated_response": exchange.seal(vector("response_nonce"), Response{Status: 200}.encode()),
		"bhttp_response":        must.Get(exchange.Open(vector("encapsulated_response"))).encode(),
	} {
		if !bytes.Equal(got, vector(name)) {
			t.Errorf("%s is %x, want %x", name, got, vector(name))
		}
	}
}

func TestEveryMessageHasOneSize(t *testing.T) {
	key := must.Get(NewKey(7, bytes.Repeat([]byte{1}, 32)))
	config := must.Get(ParseConfig(hex.EncodeToString(key.Config())))
	for config.aead = range ciphers {
		for _, size := range []int{1, 768, 1024} {
			content := Content{"a/b", bytes.Repeat([]byte{9}, size)}
			request, response := Request{"POST", "https", "example.org", "/path", content}, Response{202, content}
			sealed, client, sealErr := Seal(config, request)
			opened, gateway, err := key.Open(sealed)
			if err := errors.Join(sealErr, err); err != nil {
				t.Fatal(err)
			}
			answer := gateway.Seal(response)
			if len(sealed) != Size || len(answer) != Size || !reflect.DeepEqual(opened, request) || !reflect.DeepEqual(must.Get(client.Open(answer)), response) {
				t.Errorf("with cipher %d, %d bytes became %d and %d, or were changed", config.aead, size, len(sealed), len(answer))
			}
			for _, at := range []int{0, 2, 4, 6, 20, Size - 1} {
				damage := func(b []byte) []byte { b = bytes.Clone(b); b[at] ^= 2; return b }
				_, _, requestErr := key.Open(damage(sealed))
				if _, err := client.Open(damage(answer)); !errors.Is(err, errSealed) || !errors.Is(requestErr, errSealed) {
					t.Errorf("damage at byte %d gave %v and %v", at, requestErr, err)
				}
			}
		}
	}
}

const control = "\x04POST\x05https\x01a\x01/"

var binaryRequests = map[string]bool{
	"\x00" + control + "\x0f\x0ccontent-type\x01t\x02hi":                            true,
	"\x40\x00" + control + "\x13\x01x\x01y\x0cContent-Type\x01t\x80\x00\x00\x02hi":  true, // integers that are not minimal
	"\x00" + control + "\x0f\x0ccontent-type\x01t\x02hi\x04\x01x\x01y\x00\x00":      true, // a trailer and padding
	"\x02" + control + "\x0ccontent-type\x01t\x00\x01h\x01i\x00\x01x\x01y\x00\x00":  true, // indeterminate lengths
	"\x00" + control + "\x0f\x0ccontent-type\x01t\x02hi\x00\x00\x01":                false,
	"\x00" + control + "\x0e\x0ccontent-type\x01t\x02hi":                            false,
	"\x00" + control + "\x0f\x0ccontent-type\x01t\xff\xff\xff\xff\xff\xff\xff\xffh": false,
	"\x02" + control + "\x0ccontent-type\x01t\x00\x02hi":                            false,
	"\x01" + control: false,
	"":               false,
}

func TestBinaryRequests(t *testing.T) {
	for message, valid := range binaryRequests {
		got, err := decodeRequest([]byte(message))
		if (err == nil) != valid || valid && !reflect.DeepEqual(got, Request{"POST", "https", "a", "/", Content{"t", []byte("hi")}}) {
			t.Errorf("%q gave %+v and %v", message, got, err)
		}
	}
}

func TestInformationalResponsesAreSkipped(t *testing.T) {
	if got, err := decodeResponse([]byte("\x01\x40\x66\x04\x01x\x01y\x40\xca\x00\x02hi")); err != nil || got.Status != 202 || string(got.Body) != "hi" {
		t.Errorf("got %+v and %v", got, err)
	}
}

func FuzzParsers(f *testing.F) {
	for message := range binaryRequests {
		f.Add([]byte(message))
	}
	f.Add(Response{200, Content{"t", []byte("hi")}}.encode())
	key := must.Get(NewKey(1, bytes.Repeat([]byte{1}, 32)))
	f.Add(key.Config())
	f.Fuzz(func(t *testing.T, message []byte) {
		if r, err := decodeRequest(message); err == nil && !reflect.DeepEqual(must.Get(decodeRequest(r.encode())), r) {
			t.Errorf("%+v changes when it is encoded", r)
		}
		if r, err := decodeResponse(message); err == nil && !reflect.DeepEqual(must.Get(decodeResponse(r.encode())), r) {
			t.Errorf("%+v changes when it is encoded", r)
		}
		if c, err := ParseConfig(hex.EncodeToString(message)); err == nil && ciphers[c.aead].new == nil {
			t.Errorf("%x has no known cipher", message)
		}
	})
}
