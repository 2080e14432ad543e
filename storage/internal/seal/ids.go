package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
)

// An idCipher is a keyed permutation of the 12-character IDs: a Feistel network
// over two halves of six base-62 digits, with AES as the round function. An ID
// hides a 52-bit place and an 8-bit salt, which is 0 for the ID of a message.
type idCipher struct{ block cipher.Block }

const (
	idDigits   = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	halfLength = broker.IDLength / 2
	halfRange  = 62 * 62 * 62 * 62 * 62 * 62
	idRounds   = 10
	seqBits    = 52
	saltBits   = 8
	lowBits    = 32 // of the place; they make up the right half
)

func newIDCipher(key []byte) *idCipher { return &idCipher{must.Get(aes.NewCipher(key))} }

// Message returns the ID of the message at a place.
func (c *idCipher) Message(seq broker.Seq) broker.ID { return c.encrypt(uint64(seq)) }

// Mark returns an ID that stands for a place, and is that of no message.
func (c *idCipher) Mark(seq broker.Seq) broker.ID {
	salt := 1 + rand.Uint64N(1<<saltBits-1)
	return c.encrypt(salt<<seqBits | uint64(seq))
}

func (c *idCipher) encrypt(plain uint64) broker.ID {
	var block [aes.BlockSize]byte
	left, right := plain>>lowBits, plain&(1<<lowBits-1)
	for round := range idRounds {
		left, right = right, (left+c.mix(&block, round, right))%halfRange
	}
	var id [broker.IDLength]byte
	for i := range halfLength {
		id[i], left = idDigits[left%62], left/62
		id[halfLength+i], right = idDigits[right%62], right/62
	}
	return broker.ID(id[:])
}

// Place returns the place behind an ID, or 0 if this cipher cannot have made it.
func (c *idCipher) Place(id broker.ID) broker.Seq {
	var block [aes.BlockSize]byte
	var left, right uint64
	for i := halfLength - 1; i >= 0; i-- {
		left = left*62 + uint64(strings.IndexByte(idDigits, id[i]))
		right = right*62 + uint64(strings.IndexByte(idDigits, id[halfLength+i]))
	}
	for round := idRounds - 1; round >= 0; round-- {
		left, right = (right+halfRange-c.mix(&block, round, left))%halfRange, left
	}
	if right>>lowBits != 0 || left>>(saltBits+seqBits-lowBits) != 0 {
		return 0
	}
	return broker.Seq((left<<lowBits | right) & (1<<seqBits - 1))
}

func (c *idCipher) mix(block *[aes.BlockSize]byte, round int, half uint64) uint64 {
	binary.BigEndian.PutUint64(block[:8], uint64(round))
	binary.BigEndian.PutUint64(block[8:], half)
	c.block.Encrypt(block[:], block[:])
	return binary.BigEndian.Uint64(block[:]) % halfRange
}

// StoredID is the form in which PostgreSQL knows an ID.
func (k Key) StoredID(id broker.ID) string {
	if _, valid := broker.ParseID(string(id)); valid {
		if seq := k.IDs.Place(id); seq != 0 && k.IDs.Message(seq) == id {
			return "#" + strconv.FormatUint(uint64(seq), 10)
		}
	}
	return string(id)
}

// PublicID undoes storedID.
func (k Key) PublicID(stored string) broker.ID {
	if digits, isPlace := strings.CutPrefix(stored, "#"); isPlace {
		seq, _ := strconv.ParseUint(digits, 10, 64)
		return k.IDs.Message(broker.Seq(seq))
	}
	return broker.ID(stored)
}

// A TagColumn scans a topic's tag.
type TagColumn struct{ topic.Tag }

// Scan implements sql.Scanner.
func (c *TagColumn) Scan(value any) error {
	if b, _ := value.([]byte); len(b) == len(c.Tag) {
		c.Tag = topic.Tag(b)
		return nil
	}
	return ErrDamaged
}
