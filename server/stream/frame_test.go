package stream

import "testing"

// RFC 6455 lists the opcodes in section 5.2, and forbids fragments of control frames in 5.5.
func TestOnlyTheFramesOfTheRFCAreTaken(t *testing.T) {
	valid := map[byte]bool{0x00: true, 0x01: true, 0x02: true, 0x80: true, 0x81: true, 0x82: true, 0x88: true, 0x89: true, 0x8A: true}
	for first := range 256 {
		if _, _, err := parseFrame([]byte{byte(first), maskedBit, 0, 0, 0, 0}); (err == nil) != valid[byte(first)] {
			t.Errorf("a frame that begins with %#02x gave %v", first, err)
		}
	}
}
