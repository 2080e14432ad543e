package storage

import (
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"

	"golang.org/x/crypto/blake2b"

	"github.com/tacet-push/tacet/internal/must"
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
	check   []byte // stored in each database, to recognise the wrong key
	topics  [keySize]byte
	ids     *idCipher
	tunnel  [keySize]byte
	records sealer // for what is needed with no topic name in hand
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
		check:   derive("check"),
		topics:  [keySize]byte(derive("topics")),
		ids:     newIDCipher(derive("ids")),
		tunnel:  [keySize]byte(derive("wireguard")),
		records: newSealer(derive("records")),
	}}
}

// Tunnel returns the server's WireGuard key, so that there is no second file to keep.
func (k Key) Tunnel() wgkey.Private { return wgkey.PrivateFrom(k.tunnel) }

// A topicKey can be had only from the master key and a topic's name together.
type topicKey struct {
	tag    topic.Tag
	secret [keySize]byte
}

func (k Key) topic(name topic.Name) topicKey {
	sum := keyedHash(&k.topics, string(name))
	return topicKey{tag: topic.Tag(sum[:]), secret: [keySize]byte(sum[keySize:])}
}

func (k *topicKey) sealer() sealer { return newSealer(k.secret[:]) }

// label stands for a message's Once or Replaces key, and is never 0. Labels of
// different topics cannot be compared, so they do not show who shares a room.
func (k *topicKey) label(purpose, text string) uint64 {
	sum := keyedHash(&k.secret, purpose+text)
	return binary.BigEndian.Uint64(sum[:]) | 1
}

// keyedHash puts the key in front of the text, which is sound for BLAKE2 and,
// unlike its keyed mode, takes one compression and no allocation.
func keyedHash(key *[keySize]byte, text string) [blake2b.Size]byte {
	return blake2b.Sum512(append(append(make([]byte, 0, blake2b.BlockSize), key[:]...), text...))
}
