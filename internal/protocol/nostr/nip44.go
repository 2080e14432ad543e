package nostr

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/crypto/chacha20"
)

const (
	nip44Version    = 2
	nonceSize       = 32
	shortestPayload = 1 + nonceSize + 2 + 32 + sha256.Size
)

var errPayload = errors.New("the content does not decrypt")

// A conversation is the key that two parties share under NIP-44, version 2.
type conversation []byte

func (k SecretKey) conversationWith(peer PublicKey) (conversation, error) {
	shared, err := k.SharedX(peer)
	if err != nil {
		return nil, err
	}
	return hkdf.Extract(sha256.New, shared, []byte("nip44-v2"))
}

// messageKeys returns the cipher and the MAC's key for one nonce.
func (c conversation) messageKeys(nonce []byte) (*chacha20.Cipher, []byte) {
	keys, _ := hkdf.Expand(sha256.New, c, string(nonce), 76) // these sizes are valid
	cipher, _ := chacha20.NewUnauthenticatedCipher(keys[:32], keys[32:44])
	return cipher, keys[44:]
}

func authenticate(key, nonceAndCiphertext []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(nonceAndCiphertext)
	return mac.Sum(nil)
}

// encrypt takes a text that is not empty.
func (c conversation) encrypt(text []byte, nonce [nonceSize]byte) string {
	prefix := binary.BigEndian.AppendUint16(nil, uint16(len(text)))
	if len(text) > math.MaxUint16 {
		prefix = binary.BigEndian.AppendUint32([]byte{0, 0}, uint32(len(text)))
	}
	payload := slices.Concat([]byte{nip44Version}, nonce[:], prefix, text, make([]byte, paddedLength(len(text))-len(text)))
	cipher, macKey := c.messageKeys(nonce[:])
	block := payload[1+nonceSize:]
	cipher.XORKeyStream(block, block)
	return base64.StdEncoding.EncodeToString(append(payload, authenticate(macKey, payload[1:])...))
}

func (c conversation) decrypt(content string) ([]byte, error) {
	payload, ok := DecodeBase64(content)
	if !ok || len(payload) < shortestPayload || payload[0] != nip44Version {
		return nil, errPayload
	}
	body, mac := payload[1:len(payload)-sha256.Size], payload[len(payload)-sha256.Size:]
	cipher, macKey := c.messageKeys(body[:nonceSize])
	if !hmac.Equal(mac, authenticate(macKey, body)) {
		return nil, errPayload
	}
	block := body[nonceSize:]
	cipher.XORKeyStream(block, block)
	length, least, padded := int64(binary.BigEndian.Uint16(block)), int64(1), block[2:]
	if length == 0 {
		length, least, padded = int64(binary.BigEndian.Uint32(padded)), math.MaxUint16+1, padded[4:]
	}
	if length < least || length > int64(len(padded)) || paddedLength(int(length)) != len(padded) {
		return nil, errPayload
	}
	return padded[:length], nil
}

func paddedLength(n int) int {
	step := max(32, 1<<bits.Len(uint(n-1))/8)
	return (n + step - 1) / step * step
}

// DecodeBase64 reads the standard, padded form and no other. Go's decoder alone
// would skip line breaks.
func DecodeBase64(text string) ([]byte, bool) {
	data, err := base64.StdEncoding.Strict().DecodeString(text)
	return data, err == nil && !strings.Contains(text, "\n") && !strings.Contains(text, "\r")
}
