// Package tlsidle frees the read buffers of an idle TLS connection. crypto/tls keeps them
// at the largest size they ever had, which is 3 KiB after the handshake alone: a third of
// what an idle phone costs. It offers no way to free them, so this package reaches inside.
package tlsidle

import (
	"bytes"
	"crypto/tls"
	"reflect"
)

var (
	records   = field[bytes.Buffer]("rawInput")
	handshake = field[bytes.Buffer]("hand")
	plaintext = field[bytes.Reader]("input") // points into records
)

// Free drops the buffers if they are empty, and reports whether it did. No Read may be
// under way. The next one makes new buffers.
func Free(conn *tls.Conn) bool {
	if records == nil || handshake == nil || plaintext == nil {
		return false
	}
	r, h, p := records(conn), handshake(conn), plaintext(conn)
	if r.Len()+h.Len()+p.Len() > 0 {
		return false
	}
	*r, *h, *p = bytes.Buffer{}, bytes.Buffer{}, bytes.Reader{}
	return true
}

// field returns the way to a connection's unexported field. If a later Go has no such
// field it returns nil, so that memory is lost and the test fails, but nothing breaks.
func field[T any](name string) func(*tls.Conn) *T {
	f, ok := reflect.TypeFor[tls.Conn]().FieldByName(name)
	if !ok || f.Type != reflect.TypeFor[T]() {
		return nil
	}
	return func(conn *tls.Conn) *T {
		return (*T)(reflect.ValueOf(conn).Elem().FieldByIndex(f.Index).Addr().UnsafePointer())
	}
}
