package nostr

import (
	"encoding/base32"
	"errors"
	"strings"
)

// Bech32 (BIP-173) is base32 with another alphabet, a prefix and a checksum.
const bech32Alphabet = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"

var bech32 = base32.NewEncoding(bech32Alphabet).WithPadding(base32.NoPadding)

func encodeBech32(prefix string, key [32]byte) string {
	sum := uint32(1)
	add := func(value byte) {
		top := sum >> 25
		sum = sum&(1<<25-1)<<5 ^ uint32(value)
		for bit, term := range [...]uint32{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3} {
			sum ^= term * (top >> bit & 1)
		}
	}
	for _, c := range []byte(prefix) {
		add(c >> 5)
	}
	add(0)
	for _, c := range []byte(prefix) {
		add(c & 31)
	}
	data := bech32.AppendEncode(nil, key[:])
	for _, c := range string(data) + "qqqqqq" {
		add(byte(strings.IndexRune(bech32Alphabet, c)))
	}
	for shift := 25; shift >= 0; shift -= 5 {
		data = append(data, bech32Alphabet[(sum^1)>>shift&31])
	}
	return prefix + "1" + string(data)
}

// decodeBech32 checks a key by encoding it again.
func decodeBech32(prefix, text string) (key [32]byte, _ error) {
	data := strings.TrimPrefix(text, prefix+"1")
	decoded, _ := bech32.DecodeString(data[:min(len(data), bech32.EncodedLen(len(key)))])
	copy(key[:], decoded)
	if encodeBech32(prefix, key) != text {
		return [32]byte{}, errors.New("its checksum is wrong; check that it was copied whole")
	}
	return key, nil
}
