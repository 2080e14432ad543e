package stream

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

const (
	readSize         = 2 * (clientStart + maxShort) // two of the longest frames
	dialogueReadSize = 2048                         // many acks, which then share a commit
)

// A frame came from a client.
type frame struct {
	opcode  byte
	final   bool
	payload []byte
}

// A decoder finds a client's frames, however they are cut into reads.
type decoder struct {
	partial []byte // the start of a frame
	over    bool   // a close or a fault has come, and nothing after it counts

	readsText bool     // if not, the client's messages are ignored
	text      []byte   // the start of a message; nil between messages
	messages  [][]byte // whole, and not yet taken
}

// decode calls heard with each frame that data completes, up to the first fault.
func (d *decoder) decode(data []byte, heard func(frame)) (fault status) {
	longest := maxShort
	if d.readsText {
		longest = maxClientMessage
	}
	data, d.partial = append(d.partial, data...), nil
	for len(data) > 0 && !d.over {
		f, length, fault := parseFrame(data, longest)
		if length > 0 && d.readsText && f.opcode < opClose {
			fault = d.addFragment(f)
		}
		d.over = fault != statusNone || f.opcode == opClose
		if length == 0 || fault != statusNone {
			d.partial = data // which is a copy
			return fault
		}
		heard(f)
		data = data[length:]
	}
	return statusNone
}

func (d *decoder) addFragment(f frame) (fault status) {
	switch {
	case f.opcode == opBinary, (f.opcode == opContinue) != (d.text != nil):
		return statusProtocol
	case len(d.text)+len(f.payload) > maxClientMessage:
		return statusTooLong
	case d.text == nil:
		d.text = f.payload
	default:
		d.text = append(d.text, f.payload...)
	}
	if f.final {
		if !utf8.Valid(d.text) {
			return statusNotUTF8
		}
		d.messages, d.text = append(d.messages, d.text), nil
	}
	return statusNone
}

func (d *decoder) takeMessages() (messages [][]byte) {
	messages, d.messages = d.messages, nil
	return messages
}

// parseFrame reads the frame at the start of b and returns its length, which is
// 0 after a fault, or if more bytes are needed.
func parseFrame(b []byte, longest int) (_ frame, length int, fault status) {
	if len(b) < 2 {
		return frame{}, 0, statusNone
	}
	opcode, size, start := b[0]&opcodeBits, int(b[1]&^maskedBit), clientStart
	switch {
	case !isKnown(b[0]), b[1]&maskedBit == 0, size > maxShort && opcode >= opClose:
		return frame{}, 0, statusProtocol
	case size > min(longest, twoByteLength):
		return frame{}, 0, statusTooLong
	case len(b) < start:
		return frame{}, 0, statusNone
	case size == twoByteLength:
		size, start = int(binary.BigEndian.Uint16(b[2:])), start+2
	}
	switch length = start + size; {
	case size > longest:
		return frame{}, 0, statusTooLong
	case len(b) < length:
		return frame{}, 0, statusNone
	}
	f, mask := frame{opcode, b[0]&finalBit != 0, slices.Clone(b[start:length])}, b[start-4:start]
	for i := range f.payload {
		f.payload[i] ^= mask[i%4]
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
