package stream

import (
	"fmt"
	"slices"
	"testing"
)

// RFC 6455 lists the opcodes in section 5.2, and forbids fragments of control frames in 5.5.
func TestOnlyTheFramesOfTheRFCAreTaken(t *testing.T) {
	valid := map[byte]bool{0x00: true, 0x01: true, 0x02: true, 0x80: true, 0x81: true, 0x82: true, 0x88: true, 0x89: true, 0x8A: true}
	for first := range 256 {
		if _, _, fault := parseFrame([]byte{byte(first), maskedBit, 0, 0, 0, 0}, maxShort); (fault == statusNone) != valid[byte(first)] {
			t.Errorf("a frame that begins with %#02x gave %d", first, fault)
		}
	}
}

// However the bytes are cut into reads, they give the same frames and the same fault.
func FuzzDecoder(f *testing.F) {
	f.Add([]byte{0x8A, 0x82, 1, 2, 3, 4, 'h' ^ 1, 'i' ^ 2, 0x88})
	f.Add([]byte{0x88, 0x83, 0, 0, 0, 0, 0x03, 0xE9, 'x', 0x89, 0x80, 0, 0, 0, 0})
	f.Add([]byte{0x81, 0xFE, 0xFF, 0xFF})
	f.Add(append([]byte{0x81, 0xFE}, make([]byte, 200)...))
	f.Add([]byte{0x01, 0x81, 0, 0, 0, 0, '{', 0x89, 0x80, 0, 0, 0, 0, 0x80, 0xFE, 0, 1, 0, 0, 0, 0, '}'})
	f.Fuzz(func(t *testing.T, b []byte) {
		inReadsOf := func(size int, readsText bool) string {
			d := decoder{readsText: readsText}
			var frames []frame
			var fault status
			for data := range slices.Chunk(b, size) {
				fault += d.decode(data, func(f frame) { frames = append(frames, f) })
			}
			if !readsText && slices.ContainsFunc(frames, func(f frame) bool { return len(f.payload) > maxShort }) {
				t.Errorf("a payload has more than %d bytes", maxShort)
			}
			return fmt.Sprint(frames, d.takeMessages(), fault)
		}
		for _, readsText := range []bool{false, true} {
			if whole, singly := inReadsOf(len(b)+1, readsText), inReadsOf(1, readsText); whole != singly {
				t.Errorf("got %s at once, and %s byte by byte", whole, singly)
			}
		}
	})
}
