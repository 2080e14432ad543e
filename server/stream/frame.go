package stream

import (
	"encoding/binary"
	"errors"
	"slices"
)

// gorilla/websocket makes the handshake, but the frames of RFC 6455 are handled
// here: its reader keeps a goroutine until a data frame comes, and phones send none.

const (
	opText   = 0x1
	opBinary = 0x2
	opClose  = 0x8
	opPing   = 0x9
	opPong   = 0xA

	finalBit    = 0x80
	opcodeBits  = 0x0F
	maskedBit   = 0x80
	maxShort    = 125 // the most that a control frame holds, and all that a client may send
	clientStart = 6   // a short frame's header, with its mask
)

var (
	normalClosure = []byte{0x03, 0xE8}
	errFrame      = errors.New("the frame is unmasked, of an unknown kind or too long")
)

// endFrame turns b[start:] into one frame, by putting a header in front of it.
func endFrame(b []byte, start int, opcode byte) []byte {
	header := append(make([]byte, 0, 10), finalBit|opcode)
	switch n := len(b) - start; {
	case n <= maxShort:
		header = append(header, byte(n))
	case n <= 0xFFFF:
		header = binary.BigEndian.AppendUint16(append(header, 126), uint16(n))
	default:
		header = binary.BigEndian.AppendUint64(append(header, 127), uint64(n))
	}
	return slices.Insert(b, start, header...)
}

func appendFrame(b []byte, opcode byte, payload []byte) []byte {
	return endFrame(append(b, payload...), len(b), opcode)
}

// A frame came from a client.
type frame struct {
	opcode  byte
	payload []byte
}

// parseFrame reads the frame at the start of b and returns its length, which is
// 0 if more bytes are needed.
func parseFrame(b []byte) (f frame, length int, err error) {
	if len(b) < 2 {
		return f, 0, nil
	}
	size := int(b[1] &^ maskedBit)
	if !isKnown(b[0]) || b[1]&maskedBit == 0 || size > maxShort {
		return f, 0, errFrame
	}
	if length = clientStart + size; len(b) < length {
		return f, 0, nil
	}
	f = frame{opcode: b[0] & opcodeBits, payload: slices.Clone(b[clientStart:length])}
	for i := range f.payload {
		f.payload[i] ^= b[2+i%4]
	}
	return f, length, nil
}

// isKnown takes a frame's first byte: any part of a message, or a whole control
// frame, with no extension's bit.
func isKnown(first byte) bool {
	return first&^finalBit <= opBinary || first >= finalBit|opClose && first <= finalBit|opPong
}
