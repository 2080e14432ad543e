package komms

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// AssociatedData goes with every sealed capability.
const AssociatedData = "Komms-Wake-Capability-v1"

const (
	keyIDSize  = 4
	sealedAt   = keyIDSize + len(SealNonce{})
	claimsSize = 704
	tagSize    = 16
)

// A SealNonce is the nonce of XChaCha20-Poly1305.
type SealNonce [24]byte

// A Capability lets its holder wake one device, which only the gateway can name.
// fmt and slog hide it; MarshalText is the way to its text.
type Capability [sealedAt + claimsSize + tagSize]byte

// NewCapability joins the three parts.
func NewCapability(keyID uint32, nonce SealNonce, sealed []byte) (c Capability) {
	copy(c[:], slices.Concat(binary.BigEndian.AppendUint32(nil, keyID), nonce[:], sealed))
	return c
}

// Split is the reverse of NewCapability.
func Split(c *Capability) (keyID uint32, nonce SealNonce, sealed []byte) {
	return binary.BigEndian.Uint32(c[:]), SealNonce(c[keyIDSize:]), c[sealedAt:]
}

// wellFormed is all that can be checked without the key: that no part is zero.
func (c *Capability) wellFormed() bool {
	keyID, nonce, sealed := Split(c)
	return keyID != 0 && nonce != SealNonce{} && !isZero(sealed)
}

// Format implements fmt.Formatter.
func (Capability) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "[capability]") }

// LogValue implements slog.LogValuer.
func (c Capability) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(c)) }

// MarshalText returns base64url with no padding.
func (c Capability) MarshalText() ([]byte, error) {
	return base64.RawURLEncoding.AppendEncode(nil, c[:]), nil
}

// UnmarshalText takes base64 in either alphabet, padded or not, on any number of lines.
func (c *Capability) UnmarshalText(text []byte) error {
	raw := lenient.Base64(strings.Join(strings.Fields(string(text)), ""))
	copy(c[:], raw)
	if len(raw) != len(c) || !c.wellFormed() {
		return errors.New("a capability is 748 bytes in base64, which makes 998 characters")
	}
	return nil
}

// Claims are what a capability seals.
type Claims struct {
	Target
	ID      Nonce
	Expires time.Time
}

// Encode returns the plaintext. The target must come from a decoder.
func (c Claims) Encode() []byte {
	return padded(c.appendRoute(append(appendTime(c.appendKind(nil), c.Expires), c.ID[:]...)), claimsSize)
}

// DecodeClaims is the reverse of Encode.
func DecodeClaims(plain []byte) (c Claims, _ error) {
	d := newDecoder(plain, claimsSize)
	d.kind(&c.Target)
	c.Expires = d.time()
	c.ID = Nonce(d.nonZero(len(Nonce{})))
	d.route(&c.Target)
	return c, d.finish()
}

// A Pin is the SHA-256 of a gateway's whole certificate, and all that clients trust.
type Pin [sha256.Size]byte

// PinOf takes a certificate in DER.
func PinOf(certificate []byte) Pin { return sha256.Sum256(certificate) }

// ParsePin reads hexadecimal, also with the colons that OpenSSL prints.
func ParsePin(text string) (Pin, error) {
	raw, err := hex.DecodeString(strings.ReplaceAll(strings.TrimSpace(text), ":", ""))
	if err != nil || len(raw) != len(Pin{}) || isZero(raw) {
		return Pin{}, errors.New("a pin is 64 hexadecimal digits, as tacet wake info prints it")
	}
	return Pin(raw), nil
}

func (p Pin) String() string { return hex.EncodeToString(p[:]) }
