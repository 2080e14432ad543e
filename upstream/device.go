package upstream

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"regexp"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// Apple's tokens have 32 bytes today, and simulators' more. It promises no length.
const shortestAPNsToken, longestAPNsToken = 32, 200

// errToken means that a token cannot be one of its provider's.
var errToken = errors.New("this is not a device token of that provider")

var fcmToken = regexp.MustCompile(`^[\w:.~%=+/-]+$`)

// A Device is a checked token, and the one provider that may see it. It prints
// as its platform alone.
type Device struct {
	platform Platform
	token    *string // as the provider spells it; a pointer, which fmt does not follow
}

// APNsDevice takes the bytes that iOS gives an app.
func APNsDevice(token []byte) (Device, error) {
	if len(token) < shortestAPNsToken || len(token) > longestAPNsToken {
		return Device{}, errToken
	}
	return Device{PlatformAPNs, new(hex.EncodeToString(token))}, nil
}

// FCMDevice takes a registration token. It refuses an APNs token in any
// spelling, so that a wrong setting cannot show one to Google.
func FCMDevice(token string) (Device, error) {
	if len(token) > 1024 || !fcmToken.MatchString(token) || len(DecodeAPNs(token)) == shortestAPNsToken {
		return Device{}, errToken
	}
	return Device{PlatformFCM, &token}, nil
}

// DecodeAPNs reads a token in hexadecimal or base64, and returns nil for anything else.
func DecodeAPNs(text string) []byte {
	if token, err := hex.DecodeString(text); err == nil {
		return token
	}
	return lenient.Base64(text)
}

// Format implements fmt.Formatter.
func (d Device) Format(w fmt.State, _ rune) {
	_, _ = io.WriteString(w, "["+string(d.platform)+" device]")
}

// LogValue implements slog.LogValuer.
func (d Device) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(d)) }
