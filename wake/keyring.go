package wake

import (
	"bytes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/tacet-push/tacet/internal/protocol/komms"
)

const maxKeys = 8

// A Keyring seals and opens with XChaCha20-Poly1305. No key ever leaves it, so a
// hardware module can be one. It must be safe for concurrent use.
type Keyring interface {
	// Seal uses the newest key, and returns its ID, which is not 0.
	Seal(nonce, plain, associated []byte) (keyID uint32, sealed []byte, err error)
	// Open uses any key that is still in the ring.
	Open(keyID uint32, nonce, sealed, associated []byte) ([]byte, error)
}

// A KeyInfo describes a key without holding it.
type KeyInfo struct {
	ID   uint32
	Made time.Time
	// NeededUntil is when its last capability will have expired, or zero for the key that seals.
	NeededUntil time.Time
}

type key struct {
	id     uint32
	made   time.Time
	secret *[chacha20poly1305.KeySize]byte // a pointer, which fmt does not follow
}

func newKey(id uint32) key {
	k := key{id, time.Now().UTC().Truncate(time.Second), new([chacha20poly1305.KeySize]byte)}
	rand.Read(k.secret[:])
	return k
}

func (k key) aead() cipher.AEAD {
	aead, _ := chacha20poly1305.NewX(k.secret[:]) // the length is right
	return aead
}

// keys are a Keyring in memory, oldest first. There is at least one.
type keys []key

func (ring keys) Seal(nonce, plain, associated []byte) (uint32, []byte, error) {
	k := ring[len(ring)-1]
	return k.id, k.aead().Seal(nil, nonce, plain, associated), nil
}

func (ring keys) Open(keyID uint32, nonce, sealed, associated []byte) ([]byte, error) {
	i, err := ring.index(keyID)
	if err != nil {
		return nil, err
	}
	return ring[i].aead().Open(nil, nonce, sealed, associated)
}

func (ring keys) index(id uint32) (int, error) {
	if i := slices.IndexFunc(ring, func(k key) bool { return k.id == id }); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("there is no key %d; tacet wake info lists them", id)
}

func (ring keys) describe() (infos []KeyInfo) {
	for i, k := range ring {
		info := KeyInfo{ID: k.id, Made: k.made}
		if i+1 < len(ring) {
			info.NeededUntil = ring[i+1].made.Add(komms.LongestLife)
		}
		infos = append(infos, info)
	}
	return infos
}

// rotated returns a ring with a new key, and without those that are dropped or no longer needed.
func (ring keys) rotated(drop []uint32) (kept keys, _ error) {
	for _, id := range drop {
		if _, err := ring.index(id); err != nil {
			return nil, err
		}
	}
	for i, info := range ring.describe() {
		if !slices.Contains(drop, info.ID) && (info.NeededUntil.IsZero() || time.Now().Before(info.NeededUntil)) {
			kept = append(kept, ring[i])
		}
	}
	if len(kept) >= maxKeys {
		return nil, fmt.Errorf("all %d keys may still have capabilities; wait until %s, or drop one", maxKeys, ring.describe()[0].NeededUntil.Format(time.DateOnly))
	}
	return append(kept, newKey(ring[len(ring)-1].id+1)), nil
}

func (ring keys) encode() []byte {
	text := bytes.NewBufferString("# Each line has a key's ID, when it was made, and the key. The last one seals.\n")
	for _, k := range ring {
		fmt.Fprintf(text, "%d %s %x\n", k.id, k.made.Format(time.RFC3339), k.secret[:])
	}
	return text.Bytes()
}

// parseKeys quotes nothing in its errors.
func parseKeys(text []byte) (ring keys, _ error) {
	for n, line := range strings.Split(string(text), "\n") {
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		k, ok := parseKey(fields)
		switch {
		case !ok:
			return nil, fmt.Errorf("line %d is not an ID from 1, a time like 2027-01-31T12:00:00Z and 64 hexadecimal digits", n+1)
		case len(ring) > 0 && k.id <= ring[len(ring)-1].id:
			return nil, fmt.Errorf("line %d: each ID must be higher than the one before", n+1)
		}
		ring = append(ring, k)
	}
	if len(ring) == 0 || len(ring) > maxKeys {
		return nil, errors.New("it must hold 1 to 8 keys")
	}
	return ring, nil
}

func parseKey(fields []string) (key, bool) {
	if len(fields) != 3 {
		return key{}, false
	}
	id, idErr := strconv.ParseUint(fields[0], 10, 31) // which leaves room to count on
	made, timeErr := time.Parse(time.RFC3339, strings.ToUpper(fields[1]))
	secret, secretErr := hex.DecodeString(fields[2])
	if errors.Join(idErr, timeErr, secretErr) != nil || id == 0 || len(secret) != chacha20poly1305.KeySize {
		return key{}, false
	}
	return key{uint32(id), made, (*[chacha20poly1305.KeySize]byte)(secret)}, true
}
