package standin

import (
	"encoding/binary"
	"io"
	"net"
	"slices"
)

// The numbers of RFC 1928 and, for the login, RFC 1929.
const (
	socksVersion, socksLoginVersion = 5, 1

	socksNoLogin, socksLogin, socksNoMethod = 0, 2, 0xff

	socksConnect = 1

	socksIPv4, socksName, socksIPv6 = 1, 3, 4

	socksSucceeded, socksNotAllowed, socksRefused = 0, 2, 5
	socksBadCommand, socksBadAddressType          = 7, 8
)

// A handshake keeps its first error, after which it reads zeros and writes nothing.
type handshake struct {
	conn net.Conn
	err  error
}

func (h *handshake) read(n int) []byte {
	b := make([]byte, n)
	if h.err == nil {
		_, h.err = io.ReadFull(h.conn, b)
	}
	return b
}

func (h *handshake) readByte() byte { return h.read(1)[0] }

func (h *handshake) readCounted() []byte { return h.read(int(h.readByte())) }

func (h *handshake) write(b ...byte) {
	if h.err == nil {
		_, h.err = h.conn.Write(b)
	}
}

func (h *handshake) answer(code byte) { h.write(socksVersion, code, 0, socksIPv4, 0, 0, 0, 0, 0, 0) }

func (h *handshake) logIn() (user, password string, ok bool) {
	if h.readByte() != socksVersion {
		return "", "", false
	}
	switch methods := h.readCounted(); {
	case slices.Contains(methods, socksLogin):
		h.write(socksVersion, socksLogin)
		if h.readByte() != socksLoginVersion {
			return "", "", false
		}
		user, password = string(h.readCounted()), string(h.readCounted())
		h.write(socksLoginVersion, socksSucceeded)
		return user, password, true
	case slices.Contains(methods, socksNoLogin):
		h.write(socksVersion, socksNoLogin)
		return "", "", true
	default:
		h.write(socksVersion, socksNoMethod)
		return "", "", false
	}
}

// readConnect leaves a good request for its caller to answer.
func (h *handshake) readConnect() (c Connect, ok bool) {
	if c.User, c.Password, ok = h.logIn(); !ok {
		return c, false
	}
	head := h.read(4)
	version, command, addressType := head[0], head[1], head[3]
	switch addressType {
	case socksIPv4:
		c.Host = net.IP(h.read(net.IPv4len)).String()
	case socksIPv6:
		c.Host = net.IP(h.read(net.IPv6len)).String()
	case socksName:
		c.Host = string(h.readCounted())
	default:
		h.answer(socksBadAddressType)
		return c, false
	}
	c.Port = int(binary.BigEndian.Uint16(h.read(2)))
	if version != socksVersion || command != socksConnect {
		h.answer(socksBadCommand)
		return c, false
	}
	return c, h.err == nil
}
