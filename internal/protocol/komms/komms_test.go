package komms

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"
)

var (
	someTarget     = Target{FCM, Development, Visible, []byte("secret-token"), "org.example"}
	someCapability = NewCapability(1, SealNonce{2}, []byte{3})
)

// reencoders decode a message and encode it again.
var reencoders = []func([]byte) ([]byte, error){
	func(b []byte) ([]byte, error) {
		r, err := DecodeRegistration(b)
		again, _ := r.Encode()
		return again, err
	},
	func(b []byte) ([]byte, error) { g, err := DecodeGrant(b); return EncodeGrant(g), err },
	func(b []byte) ([]byte, error) { u, err := DecodeUse(b); return u.Encode(), err },
	func(b []byte) ([]byte, error) { c, err := DecodeClaims(b); return c.Encode(), err },
}

// samples has one for each of reencoders.
func samples() [][]byte {
	registration, _ := Registration{someTarget, Nonce{1}}.Encode()
	expires := time.Unix(1<<24, 0)
	return [][]byte{registration, EncodeGrant(Grant{someCapability, expires}), (&Use{someCapability, Nonce{1}}).Encode(), Claims{someTarget, Nonce{1}, expires}.Encode()}
}

func expectOneEncoding(t *testing.T, message []byte) {
	for i, reencode := range reencoders {
		if again, err := reencode(message); err == nil && !bytes.Equal(again, message) {
			t.Errorf("decoder %d took %x, which is encoded as %x", i, message, again)
		}
	}
}

func TestDecodersRefuseAllButOneEncoding(t *testing.T) {
	for i, sample := range samples() {
		if _, err := reencoders[i](sample); err != nil {
			t.Fatalf("sample %d: %v", i, err)
		}
		for at := range sample {
			changed := bytes.Clone(sample)
			changed[at] ^= 0xFF
			if again, err := reencoders[i](changed); err == nil && !bytes.Equal(again, changed) {
				t.Errorf("decoder %d ignores byte %d", i, at)
			}
		}
		for _, wrong := range [][]byte{nil, sample[:len(sample)-1], append(sample, 0)} {
			if _, err := reencoders[i](wrong); err == nil {
				t.Errorf("decoder %d took %d bytes", i, len(wrong))
			}
		}
	}
	for _, zero := range []Use{{someCapability, Nonce{}}, {NewCapability(0, SealNonce{2}, []byte{3}), Nonce{1}}} {
		if _, err := DecodeUse(zero.Encode()); err == nil {
			t.Error("a zero nonce or key ID was taken")
		}
	}
}

func FuzzDecoders(f *testing.F) {
	for _, sample := range samples() {
		f.Add(sample)
	}
	f.Fuzz(expectOneEncoding)
}

func TestCapabilityIsReadAsPeoplePasteIt(t *testing.T) {
	want := NewCapability(1, SealNonce{2}, bytes.Repeat([]byte{0xFB, 0xFF}, 300))
	text, _ := want.MarshalText()
	standard := base64.StdEncoding.EncodeToString(want[:])
	for _, pasted := range []string{string(text), standard, " " + standard[:76] + "\r\n" + standard[76:] + "\n"} {
		var got Capability
		if err := got.UnmarshalText([]byte(pasted)); err != nil || got != want {
			t.Errorf("%q: %v", pasted, err)
		}
	}
	for _, wrong := range []string{"", string(text[4:]), string(text) + "AAAA", strings.Repeat("A", 998)} {
		if new(Capability).UnmarshalText([]byte(wrong)) == nil {
			t.Errorf("%q was taken", wrong)
		}
	}
}

func TestSecretsDoNotPrint(t *testing.T) {
	var log strings.Builder
	slog.New(slog.NewJSONHandler(&log, nil)).Info("", "a", someTarget, "b", someCapability)
	if got := fmt.Sprintf("%+v %x", Claims{Target: someTarget}, someCapability); got != "[device] [capability]" || !strings.Contains(log.String(), `"a":"[device]","b":"[capability]"`) {
		t.Errorf("fmt printed %s, and slog %s", got, log.String())
	}
}
