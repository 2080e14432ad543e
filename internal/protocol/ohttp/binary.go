package ohttp

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

// The first integer of a binary message (RFC 9292).
const (
	framingRequest  = 0
	framingResponse = 1
	indeterminate   = 2 // added to either
)

var errBinary = errors.New("this is not a binary HTTP message")

// Content is a body and the one header that matters here. Others are skipped.
type Content struct {
	Type string
	Body []byte
}

// A Request is what a client says to a gateway.
type Request struct {
	Method, Scheme, Authority, Path string
	Content
}

// A Response is the gateway's answer.
type Response struct {
	Status int
	Content
}

func (r Request) encode() []byte {
	b := []byte{framingRequest}
	for _, field := range []string{r.Method, r.Scheme, r.Authority, r.Path} {
		b = appendSized(b, []byte(field))
	}
	return r.appendTo(b)
}

func (r Response) encode() []byte {
	return r.appendTo(appendInteger([]byte{framingResponse}, r.Status))
}

// appendTo leaves out the sections at the end that are empty.
func (c Content) appendTo(b []byte) []byte {
	var headers []byte
	if c.Type != "" {
		headers = appendSized(appendSized(nil, []byte("content-type")), []byte(c.Type))
	}
	switch {
	case len(c.Body) > 0:
		return appendSized(appendSized(b, headers), c.Body)
	case len(headers) > 0:
		return appendSized(b, headers)
	}
	return b
}

func appendSized(b, field []byte) []byte { return append(appendInteger(b, len(field)), field...) }

// appendInteger writes QUIC's variable-length form of a number below 1<<30.
func appendInteger(b []byte, n int) []byte {
	switch {
	case n < 1<<6:
		return append(b, byte(n))
	case n < 1<<14:
		return binary.BigEndian.AppendUint16(b, 1<<14|uint16(n))
	}
	return binary.BigEndian.AppendUint32(b, 2<<30|uint32(n))
}

func decodeRequest(message []byte) (Request, error) {
	r := newReader(message, framingRequest)
	request := Request{Method: string(r.sized()), Scheme: string(r.sized()), Authority: string(r.sized()), Path: string(r.sized())}
	request.Content = r.content()
	return request, r.err
}

func decodeResponse(message []byte) (Response, error) {
	r := newReader(message, framingResponse)
	status := r.integer()
	for ; status/100 == 1; status = r.integer() {
		r.fields()
	}
	r.expect(status >= 200 && status < 600)
	response := Response{int(status), r.content()}
	return response, r.err
}

// A reader takes a message apart. After an error it has nothing left, and yields zeros.
type reader struct {
	rest    []byte
	chunked bool // the sections end with a zero, and have no length
	err     error
}

func newReader(message []byte, framing uint64) *reader {
	r := &reader{rest: message}
	got := r.integer()
	r.chunked = got == framing+indeterminate
	r.expect(r.chunked || got == framing)
	return r
}

func (r *reader) expect(ok bool) {
	if !ok {
		r.rest, r.err = nil, errBinary
	}
}

func (r *reader) take(n uint64) (field []byte) {
	r.expect(n <= uint64(len(r.rest)))
	if r.err == nil {
		field, r.rest = r.rest[:n], r.rest[n:]
	}
	return field
}

func (r *reader) integer() uint64 {
	first := r.take(1)
	if r.err != nil {
		return 0
	}
	n := uint64(first[0] & 0x3F)
	for _, b := range r.take(1<<(first[0]>>6) - 1) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (r *reader) sized() []byte { return r.take(r.integer()) }

// content reads to the end, which may come after any section.
func (r *reader) content() (c Content) {
	if len(r.rest) > 0 {
		c.Type = r.fields()
	}
	for more := len(r.rest) > 0; more; {
		chunk := r.sized()
		c.Body, more = append(c.Body, chunk...), r.chunked && len(chunk) > 0
	}
	if len(r.rest) > 0 {
		r.fields() // the trailers
	}
	r.expect(!slices.ContainsFunc(r.rest, func(padding byte) bool { return padding != 0 }))
	return c
}

// fields reads a section of fields, and returns its Content-Type.
func (r *reader) fields() (contentType string) {
	section := r
	if !r.chunked {
		section = &reader{rest: r.sized()}
	}
	for r.chunked || len(section.rest) > 0 {
		name := section.sized()
		if len(name) == 0 {
			section.expect(r.chunked)
			break
		}
		if value := section.sized(); strings.EqualFold(string(name), "content-type") {
			contentType = string(value)
		}
	}
	r.expect(section.err == nil)
	return contentType
}
