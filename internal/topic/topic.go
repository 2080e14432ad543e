// Package topic holds topic names and the patterns that match them.
package topic

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
)

const (
	maxLength = 64
	redacted  = "[topic]"
)

// ErrName says what a topic's name may be. It never quotes the name.
var ErrName = errors.New("a topic is 1 to 64 letters, digits, _ and -")

// A Name is a valid topic name. Knowing one may be all it takes to read or
// write the topic, so fmt and slog hide it; string(name) is the way to its text.
type Name string

// Parse checks that s is a topic name.
func Parse(s string) (Name, error) {
	if !spelled(s, isNameByte) {
		return "", ErrName
	}
	return Name(s), nil
}

// Format hides the name from every fmt verb.
func (Name) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// LogValue hides the name from slog.
func (Name) LogValue() slog.Value { return slog.StringValue(redacted) }

// A Tag stands for a topic wherever its name must not be kept: it is a keyed
// hash of the name.
type Tag [16]byte

func spelled(s string, allowed func(byte) bool) bool {
	for i := range len(s) {
		if !allowed(s[i]) {
			return false
		}
	}
	return s != "" && len(s) <= maxLength
}

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}
