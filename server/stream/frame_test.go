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

// However the bytes are cut into reads, a frame is either awaited or read the same.
func FuzzParseFrame(f *testing.F) {
	f.Add([]byte{0x8A, 0x82, 1, 2, 3, 4, 'h' ^ 1, 'i' ^ 2, 0x88})
	f.Add([]byte{0x81, 0xFE, 0xFF, 0xFF})
	f.Fuzz(func(t *testing.T, b []byte) {
		whole, length, err := parseFrame(b)
		if err != nil || length == 0 {
			return
		}
		if _, short, err := parseFrame(b[:length-1]); short != 0 || err != nil {
			t.Errorf("a frame without its last byte gave %d, %v", short, err)
		}
		if alone, _, _ := parseFrame(b[:length]); string(alone.payload) != string(whole.payload) || len(whole.payload) > maxShort {
			t.Errorf("got %q alone, and %q with what follows", alone.payload, whole.payload)
		}
	})
}
