package stream

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// readSize holds two of the longest frames.
const readSize = 2 * (clientStart + maxShort)

// A frame came from a client.
type frame struct {
	opcode  byte
	payload []byte
}

// A decoder finds a client's frames, however they are cut into reads.
type decoder struct {
	partial []byte // the start of a frame
	over    bool   // a close or a fault has come, and nothing after it counts
}

// decode calls heard with each frame that data completes, up to the first fault.
func (d *decoder) decode(data []byte, heard func(frame)) (fault status) {
	data, d.partial = append(d.partial, data...), nil
	for len(data) > 0 && !d.over {
		f, length, fault := parseFrame(data)
		d.over = fault != statusNone || f.opcode == opClose
		if length == 0 {
			d.partial = slices.Clone(data)
			return fault
		}
		heard(f)
		data = data[length:]
	}
	return statusNone
}

// parseFrame reads the frame at the start of b and returns its length, which is
// 0 after a fault, or if more bytes are needed.
func parseFrame(b []byte) (_ frame, length int, fault status) {
	if len(b) < 2 {
		return frame{}, 0, statusNone
	}
	opcode, size := b[0]&opcodeBits, int(b[1]&^maskedBit)
	switch length = clientStart + size; {
	case !isKnown(b[0]), b[1]&maskedBit == 0, size > maxShort && opcode >= opClose:
		return frame{}, 0, statusProtocol
	case size > maxShort:
		return frame{}, 0, statusTooLong
	case len(b) < length:
		return frame{}, 0, statusNone
	}
	f := frame{opcode, slices.Clone(b[clientStart:length])}
	for i := range f.payload {
		f.payload[i] ^= b[2+i%4]
	}
	switch {
	case opcode != opClose || size == 0:
	case size == 1 || !f.status().maySend():
		return frame{}, 0, statusProtocol
	case !utf8.Valid(f.payload[2:]):
		return frame{}, 0, statusNotUTF8
	}
	return f, length, statusNone
}

// isKnown takes a frame's first byte: any part of a message, or a whole control
// frame, with no extension's bit.
func isKnown(first byte) bool {
	return first&^finalBit <= opBinary || first >= finalBit|opClose && first <= finalBit|opPong
}

// status returns a close frame's code. One that has none is a normal close.
func (f frame) status() status {
	if len(f.payload) == 0 {
		return statusNormal
	}
	return status(binary.BigEndian.Uint16(f.payload))
}
