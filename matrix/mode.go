package matrix

import (
	"errors"
	"strings"
)

// A Mode says how much of a notification reaches the phone.
type Mode string

// The values of matrix-payload.
const (
	ModeIDs  Mode = "ids"  // event, room, unread count and client name
	ModeWake Mode = "wake" // the unread count alone; only classic Element acts on it
	ModeFull Mode = "full" // whatever the homeserver sent, if it fits
)

// ParseMode reads a value of matrix-payload.
func ParseMode(word string) (Mode, error) {
	if mode := Mode(strings.ToLower(word)); mode == ModeIDs || mode == ModeWake || mode == ModeFull {
		return mode, nil
	}
	return "", errors.New("the choices are ids, wake and full")
}
