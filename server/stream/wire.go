package stream

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/sys/tlsidle"
)

// A client must take each piece within the timeout, or it is dropped.
const (
	pieceSize    = 32 << 10
	writeTimeout = 30 * time.Second
)

// ErrHandshake means that a request for a WebSocket is not a valid handshake.
var ErrHandshake = errors.New("not a WebSocket handshake")

var upgrader = websocket.Upgrader{
	HandshakeTimeout: writeTimeout,
	CheckOrigin:      func(*http.Request) bool { return true }, // no cookie ever grants access
	Error:            func(http.ResponseWriter, *http.Request, int, error) {},
}

// A wire is a connection that has been taken over from the HTTP server.
type wire struct {
	conn    net.Conn
	format  Format
	chunked bool
}

// takeOver sends the response's header, and keeps only the connection.
func takeOver(w http.ResponseWriter, r *http.Request, format Format) (wire, error) {
	if format == WebSocket {
		ws, err := upgrader.Upgrade(w, r, w.Header())
		if err != nil {
			return wire{}, ErrHandshake
		}
		return wire{conn: bare(ws.NetConn()), format: format}, nil
	}
	header := setHeader(w.Header(), format)
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return wire{}, fmt.Errorf("taking over the connection: %w", err)
	}
	// Chunks let a client tell a dropped stream from one that has ended. nginx
	// speaks HTTP/1.0 unless told otherwise, and there are none in that.
	c := wire{conn: bare(conn), format: format, chunked: r.ProtoAtLeast(1, 1)}
	if c.chunked {
		header.Set("Transfer-Encoding", "chunked")
	}
	header.Set("Connection", "close")
	header.Set("Date", time.Now().UTC().Format(http.TimeFormat))
	header.Set("Incremental", "?1")
	header.Set("X-Accel-Buffering", "no")
	head := bytes.NewBufferString("HTTP/1.1 200 OK\r\n")
	_ = header.Write(head)
	_ = c.write(append(head.Bytes(), "\r\n"...)) // the next write fails too
	return c, nil
}

func setHeader(h http.Header, format Format) http.Header {
	h.Set("Content-Type", format.contentType())
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	return h
}

// send writes whole events, and may use the rest of their buffer.
func (c wire) send(events *[]byte) error {
	if c.chunked {
		size := append(strconv.AppendInt(make([]byte, 0, 16), int64(len(*events)), 16), "\r\n"...)
		*events = append(slices.Insert(*events, 0, size...), "\r\n"...)
	}
	return c.write(*events)
}

func (c wire) write(b []byte) error { return writePieces(c.conn, c.conn.SetWriteDeadline, b) }

func writePieces(w io.Writer, setDeadline func(time.Time) error, b []byte) error {
	for piece := range slices.Chunk(b, pieceSize) {
		_ = setDeadline(time.Now().Add(writeTimeout))
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

// socket returns the connection below any TLS.
func (c wire) socket() net.Conn {
	if secure, ok := c.conn.(*tls.Conn); ok {
		return bare(secure.NetConn())
	}
	return c.conn
}

// drained reports whether all that is still to be read is in the socket, and none of it in
// the buffers of TLS. It then frees those. It must not run beside a read.
func (c wire) drained() bool {
	secure, ok := c.conn.(*tls.Conn)
	return !ok || tlsidle.Free(secure)
}

// bare sheds what a listener has wrapped around a connection, but not TLS.
func bare(conn net.Conn) net.Conn {
	_, secure := conn.(*tls.Conn)
	if wrapped, ok := conn.(interface{ NetConn() net.Conn }); ok && !secure {
		return wrapped.NetConn()
	}
	return conn
}

// awaitClose ends a WebSocket's closing handshake. Without the wait, the client's
// next ping would cause a reset, which discards what is not yet sent.
func (c wire) awaitClose() {
	_ = c.conn.SetReadDeadline(time.Now().Add(writeTimeout))
	var client decoder
	for buffer := make([]byte, readSize); !client.over; {
		n, err := c.conn.Read(buffer)
		client.decode(buffer[:n], func(frame) {})
		if err != nil {
			return
		}
	}
}

// drop closes the connection with no last chunk and no close frame. The Android
// app needs a failure: after a clean end it reconnects in a tight loop on a JSON
// stream, and not at all on a WebSocket.
func (c wire) drop() { _ = c.socket().Close() }
