package storage

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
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

func (c *idCipher) message(seq broker.Seq) broker.ID { return c.encrypt(uint64(seq)) }

func (c *idCipher) mark(seq broker.Seq) broker.ID {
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

// place returns the place behind an ID, or 0 if this cipher cannot have made it.
func (c *idCipher) place(id broker.ID) broker.Seq {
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

// clockFloor is the least place at which a store may open. It grows by 125,000
// a second, faster than messages come, so a database that was restored from an
// old copy, or lost, still issues no ID twice.
func clockFloor(now time.Time) broker.Seq {
	epoch := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	return broker.Seq(max(0, now.Sub(epoch)/(8*time.Microsecond)))
}

// storedID is the form in which PostgreSQL knows an ID.
func (k Key) storedID(id broker.ID) string {
	if _, valid := broker.ParseID(string(id)); valid {
		if seq := k.ids.place(id); seq != 0 && k.ids.message(seq) == id {
			return "#" + strconv.FormatUint(uint64(seq), 10)
		}
	}
	return string(id)
}

func (k Key) publicID(stored string) broker.ID {
	if digits, isPlace := strings.CutPrefix(stored, "#"); isPlace {
		seq, _ := strconv.ParseUint(digits, 10, 64)
		return k.ids.message(broker.Seq(seq))
	}
	return broker.ID(stored)
}
