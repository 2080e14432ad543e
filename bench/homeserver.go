//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync/atomic"
)

// senders is the number of connections that push at once.
const senders = 64

// notification has the fields and the size of Synapse's event_id_only format.
// Each push's number is in its event ID.
const notification = `{"notification":{"event_id":"$bench%012dkQG_owZrMPLA37o8Jw6jpwSiK","room_id":"!1fb85gJAgqux4xnm:example.org",` +
	`"prio":"high","counts":{"unread":3},"devices":[{"app_id":"im.vector.app.android","pushkey":"http://%s/%s?up=1",` +
	`"pushkey_ts":1798195443,"data":{"default_payload":{"cs":"7d1f4c0e-5b1a-4f6e-9c57-0a3b8e2d6f41"},"format":"event_id_only"}}]}}`

func pushNumber(event []byte) (n int, ok bool) {
	_, rest, ok := bytes.Cut(event, []byte("$bench"))
	if !ok || len(rest) < 12 {
		return 0, false
	}
	n, err := strconv.Atoi(string(rest[:12]))
	return n, err == nil
}

var errRefused = errors.New("a push was answered")

// A homeserver is one connection that sends pushes. It writes HTTP by hand,
// because it shares the processor with the server that is being measured.
type homeserver struct {
	address       string
	conn          net.Conn
	answers       *bufio.Reader
	body, request []byte
}

func (s *server) homeserver(ctx context.Context) (*homeserver, error) {
	conn, err := dial(ctx, cmp.Or(s.secureAddress, s.address))
	if s.trust != nil {
		conn = tls.Client(conn, s.trust)
	}
	return &homeserver{address: s.address, conn: conn, answers: bufio.NewReader(conn)}, err
}

func (h *homeserver) notify(topic string, push int) error {
	h.body = fmt.Appendf(h.body[:0], notification, push, h.address, topic)
	return h.post("/_matrix/push/v1/notify", "")
}

// webPush sends a push that is kept for some seconds.
func (h *homeserver) webPush(topic string, push, ttl int) error {
	h.body = fmt.Appendf(h.body[:0], "$bench%012d%0120d", push, 0)
	return h.post("/"+topic+"?up=1", "TTL: "+strconv.Itoa(ttl)+"\r\n")
}

func (h *homeserver) post(target, headers string) error {
	h.request = fmt.Appendf(h.request[:0], "POST %s HTTP/1.1\r\nHost: %s\r\n%sContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		target, h.address, headers, len(h.body), h.body)
	if _, err := h.conn.Write(h.request); err != nil {
		return err
	}
	line, err := h.answers.ReadSlice('\n')
	var refusal error
	if err == nil && !bytes.HasPrefix(line, []byte("HTTP/1.1 20")) {
		refusal = fmt.Errorf("%w with %q", errRefused, line)
	}
	length := 0
	for err == nil && len(line) > len("\r\n") {
		if value, ok := bytes.CutPrefix(line, []byte("Content-Length:")); ok {
			length, _ = strconv.Atoi(string(bytes.TrimSpace(value)))
		}
		line, err = h.answers.ReadSlice('\n')
	}
	if err == nil {
		_, err = h.answers.Discard(length)
	}
	return cmp.Or(err, refusal)
}

// flood has every sender push as fast as it is answered, for as long as more
// agrees. Pushes are numbered from 0.
func (s *server) flood(ctx context.Context, more func(push int) bool, send func(h *homeserver, push int) error) error {
	var sent atomic.Int64
	return inParallel(senders, senders, func(int) error {
		h, err := s.homeserver(ctx)
		for err == nil {
			push := int(sent.Add(1) - 1)
			if !more(push) {
				return h.conn.Close()
			}
			err = send(h, push)
		}
		return err
	})
}

func upTo(n int) func(int) bool { return func(push int) bool { return push < n } }

// roundRobin sends each push to the next of n endpoints.
func roundRobin(n int) func(*homeserver, int) error {
	return func(h *homeserver, push int) error { return h.notify(endpoint(push%n), push) }
}
