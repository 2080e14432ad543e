package komms

import (
	"encoding/binary"
	"slices"
	"time"
)

// A decoder reads fields in turn, and leaves the verdict to finish.
type decoder struct {
	rest []byte
	bad  bool
}

// newDecoder checks a message's size and takes its version.
func newDecoder(message []byte, size int) *decoder {
	d := &decoder{rest: message}
	if len(message) != size {
		d.rest = make([]byte, size) // which has the wrong version
	}
	d.expect(d.take(1)[0] == version)
	return d
}

func (d *decoder) expect(ok bool) { d.bad = d.bad || !ok }

func (d *decoder) take(n int) (field []byte) {
	field, d.rest = d.rest[:n], d.rest[n:]
	return field
}

func (d *decoder) nonZero(n int) []byte {
	field := d.take(n)
	d.expect(!isZero(field))
	return field
}

func (d *decoder) uint16() int { return int(binary.BigEndian.Uint16(d.take(2))) }

func (d *decoder) time() time.Time { return time.Unix(int64(binary.BigEndian.Uint64(d.nonZero(8))), 0) }

// slot reads a field of a fixed size, and returns the bytes before its zero padding.
func (d *decoder) slot(used, size int) []byte {
	field := d.take(size)
	d.expect(used <= size && isZero(field[used:]))
	return slices.Clone(field[:min(used, size)])
}

func (d *decoder) kind(t *Target) {
	kind := d.take(3)
	t.Platform, t.Environment, t.Profile = Platform(kind[0]), Environment(kind[1]), Profile(kind[2])
}

// route reads the token and the app. It checks the whole target, so call kind first.
func (d *decoder) route(t *Target) {
	t.Token = d.slot(d.uint16(), tokenSlot)
	t.App = string(d.slot(int(d.take(1)[0]), appSlot))
	d.expect(t.check() == nil)
}

func (d *decoder) capability() Capability {
	d.expect(d.uint16() == len(Capability{}))
	c := Capability(d.take(len(Capability{})))
	d.expect(c.wellFormed())
	return c
}

func (d *decoder) finish() error {
	if d.bad || !isZero(d.rest) {
		return ErrMalformed
	}
	return nil
}

func isZero(b []byte) bool { return !slices.ContainsFunc(b, func(c byte) bool { return c != 0 }) }
