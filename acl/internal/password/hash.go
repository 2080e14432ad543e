package password

import (
	"errors"
	"regexp"

	"golang.org/x/crypto/bcrypt"
)

const (
	bcryptCost = 10 // as in ntfy, so that hashes can move either way
	maxBytes   = 72 // bcrypt reads no further
)

var bcryptText = regexp.MustCompile(`^\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}$`)

// ErrLength says what a password may be.
var ErrLength = errors.New("a password is 1 to 72 bytes long")

// Hash hashes a new password.
func Hash(password string) (string, error) {
	if password == "" || len(password) > maxBytes {
		return "", ErrLength
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcryptCost)
	return string(hash), err
}

// CheckHash says why a hash that was made elsewhere cannot be used, or returns nil.
func CheckHash(hash string) error {
	cost, err := bcrypt.Cost([]byte(hash))
	if err != nil || !bcryptText.MatchString(hash) {
		return errors.New(`the password hash is not bcrypt; make one with "tacet user hash", and keep the shell or Compose from expanding its $ signs`)
	}
	if cost < bcryptCost {
		return errors.New(`the password hash needs a bcrypt cost of 10 or more; make one with "tacet user hash"`)
	}
	return nil
}
