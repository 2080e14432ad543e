package stream

import (
	"encoding/binary"
	"slices"
)

// gorilla/websocket makes the handshake, but the frames of RFC 6455 are handled
// here: its reader keeps a goroutine until a data frame comes, and phones send none.

const (
	opContinue = 0x0
	opText     = 0x1
	opBinary   = 0x2
	opClose    = 0x8
	opPing     = 0x9
	opPong     = 0xA

	finalBit      = 0x80
	opcodeBits    = 0x0F
	maskedBit     = 0x80
	maxShort      = 125 // the most that a control frame holds, and all that a client may send outside a dialogue
	twoByteLength = 126 // in place of a length, it says that two bytes follow
	clientStart   = 6   // a short frame's header, with its mask
)

// A status is the code in a close frame.
type status uint16

const (
	statusNone     status = 0
	statusNormal   status = 1000
	statusProtocol status = 1002
	statusNotUTF8  status = 1007
	statusTooLong  status = 1009
)

func (s status) payload() []byte { return binary.BigEndian.AppendUint16(nil, uint16(s)) }

// maySend is false for the codes that are unassigned, or that only an API reports.
func (s status) maySend() bool {
	return s >= 1000 && s <= 1003 || s >= 1007 && s <= 1014 || s >= 3000 && s <= 4999
}

// endFrame turns b[start:] into one frame, by putting a header in front of it.
func endFrame(b []byte, start int, opcode byte) []byte {
	header := append(make([]byte, 0, 10), finalBit|opcode)
	switch n := len(b) - start; {
	case n <= maxShort:
		header = append(header, byte(n))
	case n <= 0xFFFF:
		header = binary.BigEndian.AppendUint16(append(header, twoByteLength), uint16(n))
	default:
		header = binary.BigEndian.AppendUint64(append(header, 127), uint64(n))
	}
	return slices.Insert(b, start, header...)
}

func appendFrame(b []byte, opcode byte, payload []byte) []byte {
	return endFrame(append(b, payload...), len(b), opcode)
}
