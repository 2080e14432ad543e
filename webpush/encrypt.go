package webpush

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

const (
	// sealedSize is the length of every body that is sent. It is well below MaxBody,
	// because a push for Firefox on Android is wrapped once more on its way.
	sealedSize = 2816

	saltSize, authSize, pointSize, tagSize = 16, 16, 65, 16

	recordSize = 4096
	headerSize = saltSize + 4 + 1 + pointSize
	paddedSize = sealedSize - headerSize - tagSize
	lastRecord = 0x02 // parts the text from its padding
)

// MaxPlaintext is the most that one push to a browser can hold.
const MaxPlaintext = paddedSize - 1

// ErrKeys says what a browser's keys must be.
var ErrKeys = errors.New("p256dh must be a P-256 point and auth 16 bytes, both in base64")

// A Recipient is the keys of one subscription.
type Recipient struct {
	key  *ecdh.PublicKey
	auth []byte
}

// ParseRecipient reads the keys as a browser gives them.
func ParseRecipient(p256dh, auth string) (Recipient, error) {
	key, err := ecdh.P256().NewPublicKey(lenient.Base64(p256dh))
	if secret := lenient.Base64(auth); err == nil && len(secret) == authSize {
		return Recipient{key, secret}, nil
	}
	return Recipient{}, ErrKeys
}

// Encrypt returns the body of a push (RFC 8291), which has one size for any text.
func (r Recipient) Encrypt(text []byte) ([]byte, error) {
	if len(text) > MaxPlaintext {
		return nil, errors.New("the text does not fit into a push")
	}
	sender, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	salt := make([]byte, saltSize)
	rand.Read(salt)
	record := make([]byte, paddedSize)
	record[copy(record, text)] = lastRecord
	return r.seal(record, sender, salt)
}

func (r Recipient) seal(record []byte, sender *ecdh.PrivateKey, salt []byte) ([]byte, error) {
	shared, err := sender.ECDH(r.key)
	if err != nil {
		return nil, err
	}
	point := sender.PublicKey().Bytes()
	secret, secretErr := hkdf.Key(sha256.New, shared, r.auth, "WebPush: info\x00"+string(r.key.Bytes())+string(point), sha256.Size)
	key, keyErr := hkdf.Key(sha256.New, secret, salt, "Content-Encoding: aes128gcm\x00", 16)
	nonce, nonceErr := hkdf.Key(sha256.New, secret, salt, "Content-Encoding: nonce\x00", 12)
	block, err := aes.NewCipher(key)
	if err := errors.Join(secretErr, keyErr, nonceErr, err); err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		return nil, err
	}
	header := slices.Concat(salt, binary.BigEndian.AppendUint32(nil, recordSize), []byte{pointSize}, point)
	return gcm.Seal(header, nonce, record, nil), nil
}
