package acl

import (
	"errors"
	"strings"
)

// A Permission is a set of the two things that one can do to a topic.
type Permission uint8

// The four permissions.
const (
	Deny      Permission = 0
	Read      Permission = 1
	Write     Permission = 2
	ReadWrite Permission = Read | Write
)

// ParsePermission reads any of ntfy's words for a permission.
func ParsePermission(word string) (Permission, error) {
	switch strings.ToLower(word) {
	case "read-write", "rw":
		return ReadWrite, nil
	case "read-only", "read", "ro":
		return Read, nil
	case "write-only", "write", "wo":
		return Write, nil
	case "deny-all", "deny", "none":
		return Deny, nil
	}
	return Deny, errors.New("a permission is read-write, read-only, write-only or deny-all")
}

// Allows reports whether p includes all of want.
func (p Permission) Allows(want Permission) bool { return p&want == want }

func (p Permission) String() string {
	return [...]string{"deny-all", "read-only", "write-only", "read-write"}[p&ReadWrite]
}

// MarshalText implements encoding.TextMarshaler.
func (p Permission) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Permission) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePermission(string(text))
	return err
}
