package komms

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"unicode/utf8"
)

const tokenSlot, appSlot = 512, 128

type (
	// A Platform is the provider that issued a token.
	Platform byte
	// An Environment tells a build from Xcode from one that was released.
	Environment byte
	// A Profile says whether a wake shows on the phone.
	Profile byte
)

// Their values on the wire.
const (
	APNs Platform = 1
	FCM  Platform = 2

	Development Environment = 1
	Production  Environment = 2

	Background Profile = 1
	Visible    Profile = 2
)

// A Target is one app on one device, and how to wake it. fmt and slog hide it.
type Target struct {
	Platform    Platform
	Environment Environment
	Profile     Profile
	Token       []byte // the bytes that iOS gives, or FCM's text
	App         string // the bundle ID or package name, which the protocol calls the topic
}

// Format implements fmt.Formatter.
func (Target) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "[device]") }

// LogValue implements slog.LogValuer.
func (t Target) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(t)) }

func (t Target) check() error {
	switch {
	case t.Platform != APNs && t.Platform != FCM,
		t.Environment != Development && t.Environment != Production,
		t.Profile != Background && t.Profile != Visible:
		return errors.New("a platform, an environment and a profile must be chosen")
	case len(t.Token) == 0 || len(t.Token) > tokenSlot:
		return errors.New("a device token has 1 to 512 bytes")
	case t.App == "" || len(t.App) > appSlot || !utf8.ValidString(t.App) || strings.Contains(t.App, "\x00"):
		return errors.New("an app's bundle ID or package name has 1 to 128 bytes of UTF-8")
	}
	return nil
}

func (t Target) appendKind(b []byte) []byte {
	return append(b, version, byte(t.Platform), byte(t.Environment), byte(t.Profile))
}

func (t Target) appendRoute(b []byte) []byte {
	b = binary.BigEndian.AppendUint16(b, uint16(len(t.Token)))
	b = padded(append(b, t.Token...), len(b)+tokenSlot)
	b = append(b, byte(len(t.App)))
	return padded(append(b, t.App...), len(b)+appSlot)
}
