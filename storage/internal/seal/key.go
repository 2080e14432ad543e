// Package seal holds the keys, the encryption, the message IDs and the stored form
// of each record. Both databases and the attachments use it.
package seal

import (
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"slices"

	"golang.org/x/crypto/blake2b"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/topic"
)

const keySize = 32

// A Key is everything that is derived from the master keys in a key file. There is one
// master key until it is rotated. After that the newest seals all that is new, and the
// first still gives tags, labels and IDs, which stored rows and clients' cursors hold.
type Key struct {
	// Behind a pointer, so that printing a Key shows an address and no bytes.
	*subkeys
}

type subkeys struct {
	Check   []byte // stored in each database, to recognise the wrong key
	IDs     *idCipher
	Records Sealer // for what is needed with no topic name in hand

	// AnyRecords also opens what earlier keys have sealed. Someone who has one of
	// those could forge a record, so this is only for what a rotation cannot reach.
	AnyRecords Sealer

	file   keyFile
	checks [][]byte // like topics, one for each master key
	topics [][keySize]byte
	tunnel [keySize]byte
}

// NewKey returns a key that lives only as long as the process.
func NewKey() Key { return keyFile{masters: [][]byte{randomKey()}}.derive() }

func randomKey() []byte {
	master := make([]byte, keySize)
	rand.Read(master)
	return master
}

func (f keyFile) derive() Key {
	derive := func(master []byte, purpose string) []byte {
		return must.Get(hkdf.Expand(sha256.New, master, "tacet "+purpose, keySize))
	}
	k := &subkeys{file: f, IDs: newIDCipher(derive(f.masters[0], "ids")), tunnel: [keySize]byte(derive(f.masters[f.tunnel], "wireguard"))}
	for _, master := range f.masters {
		k.Check, k.Records = derive(master, "check"), newSealer(derive(master, "records"))
		k.AnyRecords = k.Records.orElse(k.AnyRecords)
		k.checks, k.topics = append(k.checks, k.Check), append(k.topics, [keySize]byte(derive(master, "topics")))
	}
	return Key{k}
}

// Matches reports whether a database with this check value was sealed with one of the master keys.
func (k Key) Matches(check []byte) bool {
	return slices.ContainsFunc(k.checks, func(own []byte) bool { return subtle.ConstantTimeCompare(check, own) == 1 })
}

// Tunnel returns the server's WireGuard key, so that there is no second file to keep.
func (k Key) Tunnel() wgkey.Private { return wgkey.PrivateFrom(k.tunnel) }

// A TopicKey can be had only from the master key and a topic's name together.
type TopicKey struct {
	Tag    topic.Tag
	secret [keySize]byte // from the first master key

	name  topic.Name
	later [][keySize]byte // the other master keys' parts, oldest first
}

// Topic derives a topic's tag and secret.
func (k Key) Topic(name topic.Name) TopicKey {
	sum := keyedHash(&k.topics[0], string(name))
	return TopicKey{Tag: topic.Tag(sum[:]), secret: [keySize]byte(sum[keySize:]), name: name, later: k.topics[1:]}
}

// Sealer is for the topic's messages. It opens those of earlier master keys too: they
// cannot be sealed anew, since their topics' names are not stored.
func (k *TopicKey) Sealer() Sealer {
	s := newSealer(k.secret[:])
	for i := range k.later {
		sum := keyedHash(&k.later[i], string(k.name))
		s = newSealer(sum[keySize:]).orElse(s)
	}
	return s
}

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
