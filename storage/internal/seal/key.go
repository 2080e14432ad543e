// Package seal holds the keys, the encryption, the message IDs and the stored form
// of each record. Both databases and the attachments use it.
package seal

import (
	"bytes"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/crypto/blake2b"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/wgkey"
)

const keySize = 32

// A Key is everything that is derived from the master key.
type Key struct {
	// Behind a pointer, so that printing a Key shows an address and no bytes.
	*subkeys
}

type subkeys struct {
	Check   []byte // stored in each database, to recognise the wrong key
	topics  [keySize]byte
	IDs     *idCipher
	tunnel  [keySize]byte
	Records Sealer // for what is needed with no topic name in hand
}

// NewKey returns a key that lives only as long as the process.
func NewKey() Key { return deriveKey(randomKey()) }

func randomKey() []byte {
	master := make([]byte, keySize)
	rand.Read(master)
	return master
}

func deriveKey(master []byte) Key {
	derive := func(purpose string) []byte {
		return must.Get(hkdf.Expand(sha256.New, master, "tacet "+purpose, keySize))
	}
	return Key{&subkeys{
		Check:   derive("check"),
		topics:  [keySize]byte(derive("topics")),
		IDs:     newIDCipher(derive("ids")),
		tunnel:  [keySize]byte(derive("wireguard")),
		Records: newSealer(derive("records")),
	}}
}

// Matches reports whether a database with this check value was sealed with the key.
func (k Key) Matches(check []byte) bool { return subtle.ConstantTimeCompare(check, k.Check) == 1 }

// Tunnel returns the server's WireGuard key, so that there is no second file to keep.
func (k Key) Tunnel() wgkey.Private { return wgkey.PrivateFrom(k.tunnel) }

// A TopicKey can be had only from the master key and a topic's name together.
type TopicKey struct {
	Tag    topic.Tag
	secret [keySize]byte
}

// Topic derives a topic's tag and secret.
func (k Key) Topic(name topic.Name) TopicKey {
	sum := keyedHash(&k.topics, string(name))
	return TopicKey{Tag: topic.Tag(sum[:]), secret: [keySize]byte(sum[keySize:])}
}

// Sealer is for the topic's messages.
func (k *TopicKey) Sealer() Sealer { return newSealer(k.secret[:]) }

// label stands for a message's Once or Replaces key, and is never 0. Labels of
// different topics cannot be compared, so they do not show who shares a room.
func (k *TopicKey) label(purpose, text string) uint64 {
	sum := keyedHash(&k.secret, purpose+text)
	return binary.BigEndian.Uint64(sum[:]) | 1
}

// keyedHash puts the key in front of the text, which is sound for BLAKE2 and,
// unlike its keyed mode, takes one compression and no allocation.
func keyedHash(key *[keySize]byte, text string) [blake2b.Size]byte {
	return blake2b.Sum512(append(append(make([]byte, 0, blake2b.BlockSize), key[:]...), text...))
}

// ReadKey reads a key file.
func ReadKey(path string) (Key, error) {
	text, err := smallfile.ReadKey(path)
	if err != nil {
		return Key{}, fmt.Errorf("the key file %s: %w", path, err)
	}
	master, err := hex.AppendDecode(nil, bytes.TrimSpace(text))
	if err != nil || len(master) != keySize {
		return Key{}, fmt.Errorf("the key file %s must hold exactly %d hexadecimal digits", path, 2*keySize)
	}
	return deriveKey(master), nil
}

// MakeKey writes a key file, unless another process has just done so, and reads it.
func MakeKey(path string) (Key, error) {
	err := secretfile.Create(path, fmt.Appendf(nil, "%x\n", randomKey()))
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return Key{}, fmt.Errorf("making the key file: %w", err)
	}
	return ReadKey(path)
}
